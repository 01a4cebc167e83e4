package proof

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/shaderd/shaderd/internal/interp"
	"github.com/shaderd/shaderd/internal/randprog"
	"github.com/shaderd/shaderd/internal/seeded"
)

var (
	programCount = flag.Int("programs", 0, "how many random programs to run")
	firstSeed    = flag.Int("seed", 0, "the seed of the first random program")
	keepPrograms = flag.String("keep", "", "write the generated shaders to this `folder`")
)

func scratchDir(t *testing.T) string {
	if *keepPrograms != "" {
		return *keepPrograms
	}
	return t.TempDir()
}

// TestRandomPrograms is quick unless -programs asks for more.
func TestRandomPrograms(t *testing.T) {
	checkRandom(t, randomModules(t, 24), ourSubjects(), &evidence{})
}

// testRandomAgainstMesa has Mesa's code run the programs too, which checks the
// interpreter and the simulators as well as our compiler.
func testRandomAgainstMesa(t *testing.T, e *evidence) {
	paths := randomModules(t, 200)
	checkRandom(t, paths, append(ourSubjects(), mesaSubjects(t, paths)...), e)
}

// randomModules compiles programs to SPIR-V. Every third is optimised, which gives it phis.
func randomModules(t *testing.T, count int) (paths []string) {
	dir := scratchDir(t)
	if *programCount > 0 {
		count = *programCount
	}
	batches := map[string][]string{}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		program := randprog.Generate(uint64(seed))
		name := fmt.Sprintf("seed%d.%s", seed, program.Stage[:4])
		if err := os.WriteFile(filepath.Join(dir, name), []byte(program.Source), 0o666); err != nil {
			t.Fatal(err)
		}
		level := [...]string{"-O0", "-O0", "-O"}[seed%3]
		batches[level] = append(batches[level], name)
		paths = append(paths, filepath.Join(dir, name+".spv"))
	}
	for level, names := range batches {
		compileGLSL(t, dir, level, names)
	}
	return paths
}

func checkRandom(t *testing.T, paths []string, subjects []subject, e *evidence) {
	var counts tally
	inParallel(paths, func(path string) {
		name := filepath.Base(path)
		tr, err := randomTrial(path)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			return
		}
		for _, s := range subjects {
			switch err := checkTrials(s, []*trial{tr}, e); {
			case err == nil:
				counts.add(s.name+" agrees", name)
			case isUnsupported(err):
				counts.add(s.name+" unsupported", name)
			default:
				t.Errorf("%s: %s: %v", s.name, name, err)
			}
		}
	})
	counts.log(t)
	for _, s := range subjects {
		if agreed := counts.count(s.name + " agrees"); 3*agreed < len(paths) {
			t.Errorf("%s ran only %d of %d programs", s.name, agreed, len(paths))
		}
	}
}

// randomTrial needs no jitter, since a random program has one right answer. The
// interpreter must find that so.
func randomTrial(path string) (*trial, error) {
	m, err := loadModule(path)
	if err != nil {
		return nil, err
	}
	layout, err := seeded.Describe(&m.spirv)
	if err != nil {
		return nil, err
	}
	tr := newTrial(m, layout, 1)
	tr.exact = true
	v, err := tr.verdict(interp.Options{})
	if err != nil {
		return nil, err
	}
	for _, r := range v.readings {
		if !r.known && (r.place.memory != nil || r.place.component < 0) {
			return nil, fmt.Errorf("the interpreter finds %s unspecified", r.place)
		}
	}
	return tr, nil
}
