package proof

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/shaderd/shaderd/internal/interp"
	"github.com/shaderd/shaderd/internal/seeded"
	"github.com/shaderd/shaderd/internal/sim"
)

// Each shader gets this many trials whose results respond to their inputs, from so many seeds.
const (
	trialsEach = 2
	seedsEach  = 6
)

// testRealShaders runs real shaders on seeded jobs, in the interpreter, on
// lavapipe and in every simulator.
func testRealShaders(t *testing.T, e *evidence) {
	device := newLavapipe(t)
	paths := realShaders(t)
	subjects := append(ourSubjects(), mesaSubjects(t, paths)...)
	var counts tally
	inParallel(selected(paths), func(path string) {
		m, err := loadModule(path)
		if isUnsupported(err) {
			counts.add("unsupported", path)
			return
		}
		var trials []*trial
		if err == nil {
			trials, err = chooseTrials(m)
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
			return
		}
		if len(trials) == 0 {
			counts.add("not compared: no seed gave results that are specified and respond to it", path)
			return
		}
		simulated := true
		for _, s := range subjects {
			switch err := checkTrials(s, trials, e); {
			case err == nil:
				counts.add(s.name+" agrees", path)
			case isUnsupported(err):
				counts.add(s.name+" unsupported", path)
				simulated = simulated && (s.byMesa != nil || s.target != targets[0])
			default:
				t.Errorf("%s: %s: %v", s.name, path, err)
				simulated = false
			}
		}
		switch err := device.check(trials[0]); {
		case errors.Is(err, errBeyondLavapipe):
			counts.add("lavapipe not asked", path)
		case err != nil:
			t.Errorf("lavapipe: %s: seed %d: %v", path, trials[0].seeds.Values, err)
		default:
			counts.add("lavapipe agrees", path)
			if simulated && trials[0].respondsToTextures(lavapipeGPU) && trials[0].respondsToTextures(subjects[1].gpu()) {
				counts.add(allAgree, path)
			}
		}
	})
	counts.log(t)
	if wholeCorpus() && counts.count(allAgree) < 300 {
		t.Errorf("only %d shaders %s", counts.count(allAgree), allAgree)
	}
}

const allAgree = "respond to their textures, and agree everywhere"

func (tr *trial) respondsToTextures(gpu interp.Options) bool {
	v, err := tr.verdict(gpu)
	return err == nil && samplesTextures(tr.module) && tr.responds(v, tr.otherTextures())
}

// chooseTrials returns trials that mean something, those that respond to textures first.
func chooseTrials(m *module) ([]*trial, error) {
	layout, err := seeded.Describe(&m.spirv)
	if err != nil {
		return nil, nil //nolint:nilerr // no job can be made for it, which the caller counts
	}
	var textured, others []*trial
	for seed := uint64(0); seed < seedsEach && len(textured) < trialsEach; seed++ {
		tr := newTrial(m, layout, seed)
		v, err := tr.verdict(interp.Options{})
		_, unbound := errors.AsType[*sim.UnboundError](err)
		switch {
		case unbound, errors.Is(err, sim.ErrTooLong):
		case err != nil:
			return nil, fmt.Errorf("reference: seed %d: %w", seed, err)
		case tr.respondsToTextures(interp.Options{}):
			textured = append(textured, tr)
		case tr.responds(v, tr.otherValues()):
			others = append(others, tr)
		}
		if len(others) == trialsEach && !samplesTextures(m) {
			break
		}
	}
	trials := slices.Concat(textured, others)
	return trials[:min(len(trials), trialsEach)], nil
}

func checkTrials(s subject, trials []*trial, e *evidence) error {
	shader, err := s.load(trials[0].module)
	if err != nil {
		return err
	}
	w := watch(shader, trials[0].module)
	for _, tr := range trials {
		if err := tr.check(s, w); err != nil {
			return fmt.Errorf("seed %d: %w", tr.seeds.Values, err)
		}
	}
	e.record(s, w)
	return nil
}
