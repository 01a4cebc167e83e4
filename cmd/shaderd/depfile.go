package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/shaderd/shaderd/internal/config"
	"github.com/shaderd/shaderd/internal/output"
	"github.com/shaderd/shaderd/internal/source"
	"github.com/shaderd/shaderd/internal/stamp"
)

// A depfile tells a build system what a build read, in the syntax of make.
type depfile struct{ path, target string }

// write spells paths as the command line did, relative or absolute, since a
// build system takes two spellings for two files.
func (d depfile) write(in config.Invocation, paths, outputs, inputs []string) error {
	spell := func(path, like string) string {
		if relative, err := filepath.Rel(in.Dir, path); err == nil && !filepath.IsAbs(like) {
			// ".." after a link leads elsewhere than it seems to.
			if _, below := source.Below(in.Dir, path); below || sameFile(relative, path) {
				path = relative
			}
		}
		return escapeForMake(filepath.ToSlash(path))
	}
	targets := []string{escapeForMake(d.target)}
	if d.target == "" {
		targets = nil
		for _, path := range outputs {
			targets = append(targets, spell(path, in.Flags.Out))
		}
	}
	if len(targets) == 0 { // nothing was built, but the file must still parse
		targets = []string{escapeForMake(d.path)}
	}
	text := strings.Join(targets, " ") + ":"
	for _, path := range inputs {
		if strings.ContainsAny(path, "\n\r") {
			return fmt.Errorf("a depfile cannot name %q", path)
		}
		text += " \\\n  " + spell(path, paths[0])
	}
	return output.WriteFile(in.Abs(d.path), []byte(text+"\n"))
}

func sameFile(a, b string) bool {
	first := stamp.At(a)
	return first != stamp.Stamp{} && first == stamp.At(b)
}

// Backslashes are plain text, except before a space.
var makeSpace = regexp.MustCompile(`(\\*)([ \t])`)

func escapeForMake(path string) string {
	path = makeSpace.ReplaceAllString(path, `$1$1\$2`)
	return strings.NewReplacer("#", `\#`, "$", "$$").Replace(path)
}
