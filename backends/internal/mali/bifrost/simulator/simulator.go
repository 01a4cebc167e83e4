// Package simulator executes Bifrost machine code. It sees only a binary's bytes
// and metadata, so it runs Mesa's code as it runs ours, and that is how it is
// itself checked.
//
// Eight threads run in step as a warp, and really diverge. The simulator is
// stricter than silicon: where hardware would silently compute with stale or
// missing data, it ends with a *sim.Fault. check.go has the rules that a clause
// must keep by itself, and scoreboard.go those between clauses.
package simulator

import (
	"encoding/json"
	"fmt"

	"github.com/shaderd/shaderd/backends/internal/mali/bifrost/isa"
	"github.com/shaderd/shaderd/backends/internal/mali/driver"
	"github.com/shaderd/shaderd/backends/internal/mali/maliabi"
	"github.com/shaderd/shaderd/internal/abi"
	"github.com/shaderd/shaderd/internal/sim"
)

type shader struct {
	meta    maliabi.Metadata
	program maliabi.Program
	clauses []clause
	starts  map[int]int // the index of the clause at each offset
}

// A clause is decoded, and each of its instructions has its semantics.
type clause struct {
	*isa.DecodedClause
	steps [][2]step // by tuple and unit
}

type step struct {
	*isa.DecodedInst
	*semantics
}

// Load decodes a binary, given its metadata as JSON.
func Load(code, metadata []byte) (sim.Shader, error) {
	s := &shader{starts: map[int]int{}}
	if err := json.Unmarshal(metadata, &s.meta); err != nil {
		return nil, fmt.Errorf("reading the metadata: %w", err)
	}
	if len(s.meta.Push) > isa.MaxPushWords || len(s.meta.Programs) != 1 {
		return nil, fmt.Errorf("the metadata must have one program, and push at most %d words", isa.MaxPushWords)
	}
	s.program = s.meta.Programs[0]
	decoded, err := isa.Decode(code)
	if err != nil {
		return nil, err
	}
	for i := range decoded {
		c := clause{&decoded[i], make([][2]step, len(decoded[i].Tuples))}
		for n := range c.steps {
			for unit := range c.steps[n] {
				in := &c.Tuples[n].Insts[unit]
				c.steps[n][unit] = step{in, &semanticsOf()[in.Op]}
			}
		}
		s.clauses, s.starts[c.Offset] = append(s.clauses, c), i
	}
	for i := range decoded {
		if err := s.check(i); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// A run is the state of one job.
type run struct {
	*shader
	*driver.State
	job    *sim.Job
	result *sim.Result
	counts [isa.NumOps]int

	shared        []byte
	sharedAddress uint64
	formats       []sim.Format // by the conversion descriptors that LEA_ATTR_TEX gave out
}

// Run implements sim.Shader.
func (s *shader) Run(job *sim.Job) (*sim.Result, error) {
	state, err := driver.New(&s.meta, job)
	if err != nil {
		return nil, err
	}
	r := &run{shader: s, State: state, job: job, result: &sim.Result{Opcodes: map[string]int{}}}
	switch s.meta.Stage {
	case abi.Vertex:
		err = r.shadeVertices()
	case abi.Fragment:
		err = r.shadeQuads()
	default:
		err = r.dispatch()
	}
	if err != nil {
		return nil, err
	}
	for op, count := range r.counts {
		if count > 0 {
			r.result.Opcodes[isa.Op(op).String()] = count
		}
	}
	return r.result, nil
}
