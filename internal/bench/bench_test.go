//go:build unix

package main

import (
	"math"
	"strings"
	"testing"

	"github.com/shaderd/shaderd/internal/testenv"
)

func TestRatioIsAGeometricMeanWithOneAdded(t *testing.T) {
	pair := func(ours, theirs float64) *shader {
		return &shader{ours: outcome{figures: map[string]float64{"n": ours}}, theirs: outcome{figures: map[string]float64{"n": theirs}}}
	}
	if got := geometricMean([]*shader{pair(0, 1), pair(7, 0)}, "n"); math.Abs(got-2) > 1e-12 {
		t.Errorf("the mean of 1/2 and 8 is %v, want 2", got)
	}
}

func TestComparesTheExamples(t *testing.T) {
	var out strings.Builder
	args := []string{"-mesa", testenv.Oracle(t, "mesa-compile"), "-target", "mali-g57", "-passes", "1", "-worst", "9", "../../examples/spirv/mesh.vert.spv"}
	if err := run(args, &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"shaderd compiled 1, Mesa 1, both 1", "over the 1 shaders that ran", "times Mesa's\n", "mesh.vert.spv\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &out)
		}
	}
}

func TestNamesAWrongArgument(t *testing.T) {
	for want, args := range map[string][]string{
		`no target is called "mali-g99"`: {"-target", "mali-g99"},
		"no vertex, fragment or compute": {t.TempDir()},
		"-passes":                        {"-passes", "0"},
	} {
		if err := run(args, new(strings.Builder)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: error %v, want one with %q", args, err, want)
		}
	}
}
