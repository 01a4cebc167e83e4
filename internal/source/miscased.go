package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Miscased returns the file that a message's missing include would have found on Windows
// or macOS, where names have no case, or else "".
func (s *Set) Miscased(message string) string {
	for _, path := range s.Missing {
		if !strings.Contains(message, filepath.Base(path)) {
			continue
		}
		if found := findInAnyCase(path); found != "" && found != path {
			return found
		}
	}
	return ""
}

func findInAnyCase(path string) string {
	if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
		return path
	}
	dir := findInAnyCase(filepath.Dir(path))
	if dir == "" {
		return ""
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed gives no hint
	at := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), filepath.Base(path)) })
	if at < 0 {
		return ""
	}
	return filepath.Join(dir, entries[at].Name())
}
