package shaderd

import (
	"io/fs"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"
)

func TestCompilerIDCoversEveryFileOfThePipeline(t *testing.T) {
	const files = `{{range $.GoFiles}}{{$.ImportPath}}/{{.}} {{end}}{{range $.EmbedFiles}}{{$.ImportPath}}/{{.}} {{end}}`
	listing, err := exec.Command("go", "list", "-deps", "-f", files, "./pipeline").Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, file := range strings.Fields(string(listing)) {
		name, ours := strings.CutPrefix(file, "github.com/shaderd/shaderd/")
		// The cache decides no result, and nor does this package.
		if !ours || strings.HasPrefix(name, "cache/") || !strings.Contains(name, "/") {
			continue
		}
		if _, err := fs.Stat(source, name); err != nil {
			t.Errorf("add a pattern for %s to go:embed in identity.go", name)
		}
		checked++
	}
	if checked < 100 {
		t.Errorf("only %d files were listed", checked)
	}
}

func TestCompilerIDFollowsSourceButNotTests(t *testing.T) {
	id := func(name, code, test string) string {
		return digestSource(fstest.MapFS{name: {Data: []byte(code)}, "a/a_test.go": {Data: []byte(test)}})
	}
	base := id("a/a.go", "one", "one")
	if id("a/a.go", "two", "one") == base || id("b/a.go", "one", "one") == base {
		t.Error("a change of source kept the ID")
	}
	if id("a/a.go", "one", "two") != base {
		t.Error("a change of a test changed the ID")
	}
}

func BenchmarkCompilerID(b *testing.B) {
	for b.Loop() {
		digestSource(source)
	}
}
