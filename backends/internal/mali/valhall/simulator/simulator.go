// Package simulator executes Valhall machine code. It sees only a binary's bytes
// and metadata, so it runs Mesa's code as it runs ours, and that is how it is
// itself checked.
//
// Sixteen threads run in step as a warp, and really diverge. The simulator is
// stricter than silicon: where hardware would silently compute with stale or
// missing data, it ends the run with a *sim.Fault. hazards.go has those rules,
// and word.go says how undefined values are followed.
package simulator

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/shaderd/shaderd/backends/internal/mali/driver"
	"github.com/shaderd/shaderd/backends/internal/mali/maliabi"
	"github.com/shaderd/shaderd/backends/internal/mali/valhall/isa"
	"github.com/shaderd/shaderd/internal/abi"
	"github.com/shaderd/shaderd/internal/sim"
)

type shader struct {
	meta     maliabi.Metadata
	programs []program // in the order in which they run
}

type program struct {
	maliabi.Program
	insts []isa.Inst
}

// Load decodes a binary, given its metadata as JSON.
func Load(code, metadata []byte) (sim.Shader, error) {
	s := &shader{}
	if err := json.Unmarshal(metadata, &s.meta); err != nil {
		return nil, fmt.Errorf("reading the metadata: %w", err)
	}
	if len(s.meta.Push) > isa.MaxPushWords {
		return nil, fmt.Errorf("%d words are pushed, and the limit is %d", len(s.meta.Push), isa.MaxPushWords)
	}
	for _, p := range s.meta.Programs {
		if p.Name == maliabi.PositionWithoutPointSize {
			continue
		}
		insts, err := decode(code, p)
		if err != nil {
			return nil, fmt.Errorf("program %q: %w", p.Name, err)
		}
		s.programs = append(s.programs, program{p, insts})
	}
	return s, nil
}

func decode(code []byte, p maliabi.Program) ([]isa.Inst, error) {
	if p.Offset < 0 || p.Offset >= len(code) || p.Offset%isa.InstSize != 0 {
		return nil, fmt.Errorf("no instruction starts at byte %d", p.Offset)
	}
	insts, err := isa.DecodeProgram(code[p.Offset:])
	if err != nil {
		return nil, err
	}
	if len(insts) == 0 {
		return nil, errors.New("it has no instructions")
	}
	var stats isa.Stats
	for i := range insts {
		stats.Add(&insts[i])
	}
	if stats.WorkRegisters() > p.WorkRegisters {
		return nil, fmt.Errorf("it has %d work registers, but uses some of r16 to r47", p.WorkRegisters)
	}
	return insts, nil
}

// A run is the state of one job.
type run struct {
	*driver.State
	meta   *maliabi.Metadata
	job    *sim.Job
	result *sim.Result
	counts [isa.NumOps]int

	// Every thread finds its own scratch memory and outputs at these addresses.
	scratchAddress, outputAddress uint64

	shared        []byte
	sharedAddress uint64
	formats       []sim.Format // by the conversion descriptors that LEA_TEX gave out
}

// Run implements sim.Shader.
func (s *shader) Run(job *sim.Job) (*sim.Result, error) {
	state, err := driver.New(&s.meta, job)
	if err != nil {
		return nil, err
	}
	r := &run{State: state, meta: &s.meta, job: job, result: &sim.Result{Opcodes: map[string]int{}}}
	r.scratchAddress, r.outputAddress = r.Memory.Map(nil), r.Memory.Map(nil)
	r.shared = make([]byte, s.meta.SharedSize)
	r.sharedAddress = r.Memory.Map(r.shared)

	launch := r.dispatch
	switch s.meta.Stage {
	case abi.Vertex:
		launch, r.result.Outputs = r.shadeVertices, make([]sim.Output, len(job.Vertices))
	case abi.Fragment:
		launch, r.result.Outputs = r.shadeQuads, make([]sim.Output, 4*len(job.Quads))
		for i := range r.result.Outputs {
			r.result.Outputs[i].Discarded = !job.Quads[i/4].Covers(i % 4)
		}
	}
	for i := range s.programs {
		if err := launch(&s.programs[i]); err != nil {
			return nil, err
		}
	}
	for op, count := range r.counts {
		if count > 0 {
			r.result.Opcodes[isa.Op(op).String()] = count
		}
	}
	return r.result, nil
}
