package opt

import (
	"testing"

	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/ir/irtest"
	"github.com/shaderd/shaderd/internal/pass"
)

func TestOptimize(t *testing.T) {
	var o Optimizer
	irtest.Golden(t, "testdata/*.ir", func(s *ir.Shader) *ir.Shader {
		return o.Optimize(s, &pass.Runner{Options: pass.Options{Check: true}})
	})
}
