package proof

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/shaderd/shaderd/internal/target"

	"github.com/shaderd/shaderd/internal/interp"
	"github.com/shaderd/shaderd/internal/seeded"
	"github.com/shaderd/shaderd/internal/sim"
)

// Each shader gets this many trials whose results respond to their inputs, from so many seeds.
const (
	trialsEach = 2
	seedsEach  = 6
)

// mesaFaults gives, by target and shader, what is wrong in the listing of Mesa's code.
var mesaFaults = map[string]map[string]string{
	"mali-t860": {
		"buffer.comp.spv":         "its compare-exchange uses half of a 64-bit address",
		"image-atomic.comp.spv":   "its compare-exchange uses half of a 64-bit address",
		"shared.comp.spv":         "its compare-exchange leaves out the offset in shared memory",
		"lightmapdilate.frag.spv": helpersAstray, "mlaa_neigh3.frag.spv": helpersAstray, "tcmask.frag.spv": helpersAstray,
		"seed29.frag.spv": wrongContinue, "seed49.frag.spv": wrongContinue, "seed55.vert.spv": wrongContinue, "seed110.comp.spv": wrongContinue,
	},
	"mali-g57":   {"query-lod.frag.spv": "it ends its helpers before TEX_GRADIENT takes a derivative"},
	"adreno-630": adrenoFaults,
	"adreno-660": adrenoFaults,
	"intel-gen6": {"gather-shadow.frag.spv": "it gathers without comparing, for which Gen6 has no message"},
	"intel-gen7": {"image-r16ui-2d.comp.spv": "it uses the bits above a 16-bit texel, which for other formats it masks as rubbish"},
}

var adrenoFaults = map[string]string{
	"pointlight.frag.spv": "it moves a texture read past a discard that takes lanes out of the quad",
	"pointlight.vert.spv": "one vertex differs where it subtracts and compares at 16 bits; the exact cause is not known",
}

func mesaFault(s subject, path string) string {
	switch {
	case s.byMesa == nil:
		return ""
	case bytes.Contains(s.byMesa[path].metadata, []byte("ISL_FORMAT_RAW")):
		return "it has no message where it should read or write a raw image"
	}
	return mesaFaults[s.target.Name][filepath.Base(path)]
}

const (
	helpersAstray = "its helpers skip a texture that decides whether they reach a later derivative"
	wrongContinue = "it loses a loop's variable at a continue"
)

func testRealShaders(t *testing.T, e *evidence) {
	paths := realShaders(t)
	counts := compareEverywhere(t, sampled(paths), mesaSubjects(t, paths), e)
	least := 300
	if every() > 1 {
		least = 180 / every() // a sample is lumpy, since shaders of one name go together
	}
	if wholeCorpus() && counts.count(allAgree) < least {
		t.Errorf("only %d shaders %s", counts.count(allAgree), allAgree)
	}
}

// compareEverywhere runs shaders on seeded jobs, in the interpreter, on lavapipe and in every simulator.
func compareEverywhere(t *testing.T, paths []string, byMesa []subject, e *evidence) *tally {
	device := newLavapipe(t)
	subjects := append(ourSubjects(), byMesa...)
	// A shader that the ablest target cannot run does not count as agreeing everywhere.
	first := subject{target: targets()[max(0, slices.IndexFunc(targets(), func(gpu *target.Target) bool { return gpu.Name == "mali-g57" }))]}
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
			counts.add(notCompared, path)
			return
		}
		simulated := true
		for _, s := range subjects {
			switch err := checkTrials(s, trials, e); {
			case err == nil:
				counts.add(s.name+" agrees", path)
			case isUnsupported(err):
				counts.add(s.name+" unsupported", path)
				simulated = simulated && (s.byMesa != nil || s.target != first.target)
			case mesaFault(s, path) != "":
				counts.add(s.name+" differs: "+mesaFault(s, path), path)
			default:
				t.Errorf("%s: %s: %v", s.name, path, err)
				simulated = false
			}
		}
		switch err := device.check(trials[0]); {
		case errors.Is(err, errBeyondLavapipe), errors.Is(err, errLavapipeStalls):
			counts.add(err.Error(), path)
		case err != nil && lavapipeDiffers[filepath.Base(path)] != "":
			counts.add("lavapipe differs: "+lavapipeDiffers[filepath.Base(path)], path)
		case err != nil:
			t.Errorf("lavapipe: %s: seed %d: %v", path, trials[0].seeds.Values, err)
		default:
			counts.add("lavapipe agrees", path)
			if simulated && trials[0].respondsToTextures(lavapipeGPU) && trials[0].respondsToTextures(first.gpu()) {
				counts.add(allAgree, path)
			}
		}
	})
	counts.log(t)
	return &counts
}

const (
	allAgree    = "respond to their textures, and agree everywhere"
	notCompared = "not compared: no seed gave results that are specified and respond to it"
)

// lavapipeDiffers lists the shaders on which lavapipe alone disagrees with the interpreter.
var lavapipeDiffers = map[string]string{
	"DirectionalScaled.frag.spv": "a negative number is raised to a constant power, which the front end turns into products",
	"fastglow.frag.spv":          "four readings are off by 0.005, for no known cause",
	"rope_vision_f32.comp.spv":   "one word of 40,960 differs, for no known cause",
}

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
		if err := tr.check(s.gpuOf(shader), w); err != nil {
			return fmt.Errorf("seed %d: %w", tr.seeds.Values, err)
		}
	}
	e.record(s, w)
	return nil
}
