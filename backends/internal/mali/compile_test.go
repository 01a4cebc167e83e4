package mali_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/shaderd/shaderd/backends/internal/mali/bifrost"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall"
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/pass"
	"github.com/shaderd/shaderd/internal/target"
)

// These tests pin the shape and cost of the code. That it computes the right
// values is for internal/proof, which runs it.

var update = flag.Bool("update", false, "rewrite the expected listings")

const separator = "\n# becomes, on "

var g52, g57 = bifrost.G52(), valhall.G57()

func onBoth(t *testing.T, test func(*testing.T, *target.Target)) {
	for _, gpu := range []*target.Target{g52, g57} {
		t.Run(gpu.Name, func(t *testing.T) { test(t, gpu) })
	}
}

func parse(tb testing.TB, text string) *ir.Shader {
	tb.Helper()
	s, err := ir.Parse(text)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func compile(c target.Compiler, s *ir.Shader, options pass.Options) (p target.Program, err error) {
	run := &pass.Runner{Options: options}
	defer run.Guard(&err)
	return c.Compile(s, run), nil
}

// eachExample runs a test on the files that hold IR, and then its listings.
func eachExample(t *testing.T, test func(t *testing.T, file, source, text string)) {
	files, _ := filepath.Glob("testdata/*.ir")
	if len(files) == 0 {
		t.Fatal("no examples")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		source, _, _ := strings.Cut(string(text), separator)
		t.Run(filepath.Base(file), func(t *testing.T) { test(t, file, source, string(text)) })
	}
}

func TestListings(t *testing.T) {
	eachExample(t, func(t *testing.T, file, source, want string) {
		got := source
		for _, gpu := range []*target.Target{g52, g57} {
			p, listing := mustCompile(t, gpu, source)
			got += separator + gpu.Name + "\n" + listing
			metadata, _ := p.MetadataJSON()
			if counted, err := gpu.Count(p.Code, metadata); err != nil || !reflect.DeepEqual(counted, p.Stats) {
				t.Errorf("the bytes give %+v and error %v, but the compiler said %+v", counted, err, p.Stats)
			}
		}
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}

func mustCompile(t *testing.T, gpu *target.Target, source string) (p target.Program, listing string) {
	t.Helper()
	p, err := compile(gpu.NewCompiler(), parse(t, source), pass.Options{Check: true})
	if err == nil {
		listing, err = gpu.Disassemble(p.Code)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p, listing
}

func TestAUsedCompilerGivesTheSameResult(t *testing.T) {
	onBoth(t, func(t *testing.T, gpu *target.Target) {
		used := gpu.NewCompiler()
		eachExample(t, func(t *testing.T, _, source, _ string) {
			if _, err := compile(used, manyLiveValues(t, 200), pass.Options{ForceSpill: true}); err != nil {
				t.Fatal(err)
			}
			got, _ := compile(used, parse(t, source), pass.Options{})
			if want, err := compile(gpu.NewCompiler(), parse(t, source), pass.Options{}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v (error %v)", got, want, err)
			}
		})
	})
}

func TestAWarmCompileAllocatesOnlyItsResult(t *testing.T) {
	onBoth(t, func(t *testing.T, gpu *target.Target) {
		c, run := gpu.NewCompiler(), &pass.Runner{}
		eachExample(t, func(t *testing.T, _, source, _ string) {
			// The code, the metadata, its lists and maps, and a name and location for each variable.
			s := parse(t, source)
			limit := float64(12 + 2*(len(s.Inputs)+len(s.Outputs)))
			if n := testing.AllocsPerRun(3, func() { c.Compile(s, run) }); n > limit {
				t.Errorf("%v allocations, want at most %v", n, limit)
			}
		})
	})
}

// manyLiveValues returns a shader that holds n values across a barrier.
func manyLiveValues(tb testing.TB, n int) *ir.Shader {
	var text strings.Builder
	fmt.Fprintf(&text, "shader {\"stage\":\"compute\",\"workgroup_size\":[16,1,1],\"shared_size\":%d}\n", 32*n)
	for i := range n {
		fmt.Fprintf(&text, "%%v%d:32 = loadshared _, _ aux=2 imm=%d\n", i, 32*i)
	}
	text.WriteString("barrier aux=1\n")
	for i := range n {
		fmt.Fprintf(&text, "storeshared _, _, %%v%d aux=2 imm=%d\n", i, 32*(n-1-i))
	}
	return parse(tb, text.String())
}

func TestOccupancyIsGivenUpBeforeSpilling(t *testing.T) {
	onBoth(t, func(t *testing.T, gpu *target.Target) {
		for _, c := range []struct{ live, registers, spills int }{{32, 32, 0}, {33, 64, 0}, {64, 64, 0}, {70, 64, 7}} {
			p, err := compile(gpu.NewCompiler(), manyLiveValues(t, c.live), pass.Options{Check: true})
			if err != nil || p.Stats.Registers != c.registers || p.Stats.Spills > c.spills || (p.Stats.Spills == 0) != (c.spills == 0) {
				t.Errorf("%d live values: %+v, error %v", c.live, p.Stats, err)
			}
		}
	})
}

func TestUnsupportedFeaturesAreNamed(t *testing.T) {
	onBoth(t, func(t *testing.T, gpu *target.Target) {
		for feature, source := range map[string]string{
			"without a size": `resource {"kind":"texture","count":0}`,
			"view_index":     fmt.Sprintf("output {\"type\":\"32\"}\n%%v:32 = loadbuiltin imm=%d\nstoreoutput %%v", ir.ViewIndex),
			"render targets": "output {\"location\":8,\"type\":\"32\"}\n%v:32 = const 1\nstoreoutput %v",
			"demotes":        "%h:1 = ishelper\ndemote %h",
		} {
			_, err := compile(gpu.NewCompiler(), parse(t, "shader {\"stage\":\"fragment\"}\n"+source), pass.Options{})
			if unsupported := new(pass.UnsupportedError); !errors.As(err, &unsupported) || !strings.Contains(unsupported.Feature, feature) {
				t.Errorf("error %v, want one that names %q", err, feature)
			}
		}
	})
}
