package compiler

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/pass"
	"github.com/shaderd/shaderd/internal/spirv"
	"github.com/shaderd/shaderd/internal/testenv"
)

// TestUsualControlFlowIsBuiltOnce holds what makes the front end quick, on variables as glslang writes them and on spirv-opt's phis.
func TestUsualControlFlowIsBuiltOnce(t *testing.T) {
	for _, flag := range []string{"-O0", "-O"} {
		data, err := exec.Command(testenv.Tool(t, "glslc"), flag, "-o", "-", "testdata/usual.frag").Output()
		var m spirv.Module
		if err == nil {
			err = m.Parse(data)
		}
		if err != nil {
			t.Fatal(err)
		}
		var passes []string
		s, err := New(pass.Options{Check: true, Dump: func(name string, _ fmt.Stringer) { passes = append(passes, name) }}).Optimize(&m, 0, nil)
		if err != nil {
			t.Fatal(err)
		}
		if want := []string{"translate", "sweep"}; !slices.Equal(passes, want) {
			t.Errorf("%s: ran %v, want %v", flag, passes, want)
		}
		opened := map[ir.Op]int{}
		for _, in := range s.Insts {
			opened[in.Op]++
		}
		if opened[ir.OpLoop] != 1 || opened[ir.OpIf] != 1 || opened[ir.OpBlock] != 0 {
			t.Errorf("%s: want only the loop and its test, but got:\n%s", flag, s)
		}
	}
}
