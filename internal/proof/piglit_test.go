package proof

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/shaderd/shaderd/internal/abi"
	"github.com/shaderd/shaderd/internal/shadertest"
	"github.com/shaderd/shaderd/internal/sim"
	"github.com/shaderd/shaderd/internal/testenv"
)

const keepsDenormals = "it expects ldexp to flush a denormal result, and the simulator keeps them"

var ldexpFailures = map[string]string{
	"arb_gpu_shader5/built-in-functions/fs-ldexp.json":               keepsDenormals,
	"arb_gpu_shader5/built-in-functions/vs-ldexp.json":               keepsDenormals,
	"mesa_shader_integer_functions/built-in-functions/vs-ldexp.json": keepsDenormals,
}

// knownFailures gives the cause of each piglit test that fails on a target, in our code or Mesa's.
var knownFailures = map[string]map[string]string{
	"mali-t860":  ldexpFailures,
	"mali-g52":   ldexpFailures,
	"mali-g57":   ldexpFailures,
	"adreno-630": ldexpFailures,
	"adreno-660": ldexpFailures,
}

// mesaPiglitFaults are the tests on which Mesa's code, and not ours, may be wrong.
var mesaPiglitFaults = []struct {
	targets, tests *regexp.Regexp
	cause          string
}{
	{regexp.MustCompile("adreno"), regexp.MustCompile("fs-packHalf2x16"), "it rounds toward zero, so in the simulator nothing overflows to infinity"},
	{regexp.MustCompile("adreno-630"), regexp.MustCompile("fs-readFirstInvocation-uint-if"), "it uses getfiberid, which the A630 lacks"},
	{regexp.MustCompile("intel-gen[67]"), regexp.MustCompile("glsl-vs-absoluteDifference-int"), "it compares integers by a subtraction that overflows"},
	{regexp.MustCompile("intel-gen6"), regexp.MustCompile("variable-indexing/vs-.*-rd"), dropsLowAddressBits},
}

const dropsLowAddressBits = "its vertex shaders round a computed offset in a uniform buffer down to 16 bytes"

func mesaPiglitFault(s subject, test string) string {
	for _, fault := range mesaPiglitFaults {
		if s.byMesa != nil && fault.targets.MatchString(s.target.Name) && fault.tests.MatchString(test) {
			return fault.cause
		}
	}
	return ""
}

func testPiglit(t *testing.T, e *evidence) {
	root := testenv.Corpus(t, "piglit")
	subjects := append(append(ourSubjects(), reference), mesaSubjects(t, sampled(testenv.Files(t, root, ".spv")))...)
	paths := selected(testenv.Files(t, root, ".json"))
	var counts tally
	inParallel(paths, func(path string) {
		name := filepath.ToSlash(strings.TrimPrefix(path, root+string(filepath.Separator)))
		test, err := shadertest.Read(path)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			return
		}
		modules := map[string]*module{}
		inSample := len(sampled([]string{path})) > 0
		for _, s := range subjects {
			if !inSample && s.target != nil && s.name != s.target.Name {
				continue // outside the sample, only each GPU's usual code
			}
			witnesses, err := runPiglit(test, s, modules)
			if s.byMesa != nil && !isUnsupported(err) {
				counts.add(s.name+" compiled", name)
			}
			switch {
			case err == nil:
				counts.add(s.name+" pass", name)
				for _, w := range witnesses {
					e.record(s, w)
				}
			case isUnsupported(err) && s.target != nil:
				counts.add(s.name+" unsupported", name)
			case s.target != nil && knownFailures[s.target.Name][name] != "":
				counts.add(s.name+" fail: "+knownFailures[s.target.Name][name], name)
			case mesaPiglitFault(s, name) != "":
				counts.add(s.name+" fail: "+mesaPiglitFault(s, name), name)
			default:
				t.Errorf("%s: %s: %v", s.name, name, err)
			}
		}
		if alter(test) {
			if _, err := runPiglit(test, reference, modules); err == nil {
				t.Errorf("%s passes with its last expected value altered", name)
			}
			counts.add("fail once altered", name)
		}
	})
	counts.log(t)
	for _, gpu := range targets() {
		compiled := counts.sets[mesaSubject(gpu, nil).name+" compiled"]
		for _, form := range widths(gpu) {
			for _, name := range []string{form.Name, form.Name + ", spilling"} {
				passed := 0
				for test := range compiled {
					if counts.sets[name+" pass"][test] {
						passed++
					}
				}
				if wholeCorpus() && (passed == 0 || float64(passed) < 0.995*float64(len(compiled))) {
					t.Errorf("%s passes %d tests, under 99.5%% of the %d that Mesa compiled", name, passed, len(compiled))
				}
			}
		}
	}
}

func runPiglit(test *shadertest.Test, s subject, modules map[string]*module) (witnesses []*witness, err error) {
	err = test.Run(func(path string, _ abi.Stage) (_ sim.Shader, err error) {
		if modules[path] == nil {
			if modules[path], err = loadModule(path); err != nil {
				return nil, err
			}
		}
		shader, err := s.load(modules[path])
		witnesses = append(witnesses, watch(shader, modules[path]))
		return witnesses[len(witnesses)-1], err
	})
	return witnesses, err
}

// alter makes the last expectation of a test wrong, if it is of a kind that piglit has.
func alter(test *shadertest.Test) bool {
	for i := len(test.Steps) - 1; i >= 0; i-- {
		for _, expect := range test.Steps[i].Expect {
			switch {
			case expect.Uint != nil:
				*expect.Uint++
				return true
			case expect.Color != nil:
				expect.Color[0] += 2*expect.Tolerance + 0.01
				return true
			}
		}
	}
	return false
}
