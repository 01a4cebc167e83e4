// Package opt is the optimiser that all targets share.
//
// It has two passes, since the ir.Builder that each copies through does the
// folding, value numbering and dead code removal. Promotion turns variables
// into SSA values. Restructuring unrolls loops and turns jumps into ifs and ifs
// into selects. Each can expose work for the other, so they alternate, but a
// typical shader needs one of them or neither. A sweep then drops what is dead.
package opt

import (
	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/pass"
)

// maxRounds bounds the restructuring. A round unrolls one level of a loop nest.
const maxRounds = 10

// An Optimizer reuses its memory from one shader to the next.
type Optimizer struct {
	rewriter     ir.Rewriter
	promoter     Promoter
	restructurer restructurer
	sweeper      ir.Sweeper
	buffers      [2]ir.Shader
	turn         int
}

// Optimize returns a canonical form of s: shaders that differ only in dead code
// come out equal. The result is good until the next call.
func (o *Optimizer) Optimize(s *ir.Shader, run *pass.Runner) *ir.Shader {
	r := &o.rewriter
	if r.Restructure = true; len(s.Locals) > 0 {
		s = o.promote(s, run)
	}
	o.restructurer.r, o.restructurer.unrollOuter = r, false
	for round := 1; ; round++ {
		run.Begin("restructure")
		if r.Read(s); round == maxRounds || !o.restructurer.hasWork() {
			break
		}
		s = o.spare()
		unrolled := o.restructurer.run(s)
		run.Finish(s)
		if unrolled && len(s.Locals) > 0 && o.promoter.Remaining() {
			s = o.promote(s, run)
		}
	}
	run.Begin("sweep")
	dst := o.spare()
	o.sweeper.Sweep(dst, s, r.Live.Lanes)
	run.Finish(dst)
	return dst
}

func (o *Optimizer) promote(s *ir.Shader, run *pass.Runner) *ir.Shader {
	run.Begin("promote")
	dst := o.spare()
	o.promoter.Run(&o.rewriter, dst, s, 0)
	run.Finish(dst)
	return dst
}

func (o *Optimizer) spare() *ir.Shader {
	o.turn ^= 1
	return &o.buffers[o.turn]
}
