package proof

import (
	"flag"
	"regexp"
	"slices"
	"testing"

	"github.com/shaderd/shaderd/internal/testenv"
)

var (
	moreShaders = flag.String("shaders", "", "test the SPIR-V modules in this `folder` in place of the corpus's")
	only        = flag.String("only", "", "test only the files whose paths match this `pattern`")
	onlyTarget  = flag.String("target", "", "test only this `target`, and leave lavapipe out")
)

// TestCorpus runs the suites that need the corpus and Mesa. They share one
// record of evidence, which the last one judges.
func TestCorpus(t *testing.T) {
	testenv.Full(t)
	var e evidence
	ran := 0
	suites := []struct {
		name string
		run  func(*testing.T, *evidence)
	}{
		{"listings", testListings}, {"piglit", testPiglit}, {"real", testRealShaders},
		{"features", testFeatures}, {"random", testRandomAgainstMesa},
	}
	for _, suite := range suites {
		t.Run(suite.name, func(t *testing.T) {
			ran++
			suite.run(t, &e)
		})
	}
	if ran == len(suites) && wholeCorpus() {
		t.Run("evidence", e.check)
	}
}

// wholeCorpus reports whether the totals that the suites demand apply.
func wholeCorpus() bool { return *only == "" && *moreShaders == "" && *onlyTarget == "" }

func realShaders(t *testing.T) []string {
	if *moreShaders != "" {
		return testenv.Files(t, *moreShaders, ".spv")
	}
	return testenv.Files(t, testenv.Corpus(t, "spv"), ".spv")
}

func selected(paths []string) []string {
	pattern := regexp.MustCompile(*only)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !pattern.MatchString(path) })
}
