// Package output looks after an output folder. A file there is replaced in one
// step, left untouched if it already holds the right bytes, and removed only if
// shaderd wrote it and nobody has changed it since.
package output

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash/maphash"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/shaderd/shaderd/internal/stamp"
	"github.com/shaderd/shaderd/pipeline/result"
)

// A Folder is safe for concurrent use, as long as each name has one writer at a time.
type Folder struct {
	dir    string
	mu     sync.Mutex
	ledger ledger
}

// An Owner is the shader that an output was built from.
type Owner struct {
	// Root is absolute, and Path relative to it.
	Root, Path string
}

// Stamps is a hash of those of an output's code and metadata, good within this process.
type Stamps uint64

var stampSeed = maphash.MakeSeed()

// Open returns the Folder at an absolute path, which is made when first written to.
func Open(dir string) *Folder { return &Folder{dir: dir, ledger: ledger{dir: dir}} }

// Path returns the absolute path of a name.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, name) }

// Stamp returns the stamps of the output at an absolute path.
func Stamp(path string) Stamps { return StampWith(stamp.At, path) }

// StampWith is Stamp with another way to look at a file.
func StampWith(at func(string) stamp.Stamp, path string) Stamps {
	return Stamps(maphash.Comparable(stampSeed, [2]stamp.Stamp{at(path), at(path + MetadataSuffix)}))
}

// Write stores code under a name, and its metadata beside it.
func (f *Folder) Write(owner Owner, name string, code, metadata []byte) error {
	// The ledger comes first, so that after a crash it knows of every file.
	f.mu.Lock()
	err := f.ledger.record(name, entry{owner, sha256.Sum256(code), sha256.Sum256(metadata)})
	f.mu.Unlock()
	if err != nil {
		return err
	}
	// The code comes last: whoever waits for it then finds its metadata.
	if err := f.update(name+MetadataSuffix, metadata); err != nil {
		return err
	}
	return f.update(name, code)
}

func (f *Folder) update(name string, data []byte) error {
	if old, err := readRegular(f.Path(name)); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return replace(f.dir, name, data)
}

// Written returns the digests of an owner's output, if it is still as it was written.
func (f *Folder) Written(owner Owner, name string) (code, metadata result.Digest, ok bool) {
	f.mu.Lock()
	e := f.ledger.load().get(name)
	f.mu.Unlock()
	if e.owner == owner {
		_, ok = readIfHolds(f.Path(name), e.code)
	}
	return e.code, e.metadata, ok
}

// Share returns a copy of some digests to keep: the folder's own, if they are those of the named output.
func (f *Folder) Share(name string, digests Digests) *Digests {
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := f.ledger.load().find(name); i != nil && *i.digests == digests {
		return i.digests
	}
	return new(digests)
}

// Find returns the code or metadata with a digest, if the folder has it.
func (f *Folder) Find(digest result.Digest) ([]byte, bool) {
	f.mu.Lock()
	names := f.ledger.load().holding(digest)
	f.mu.Unlock()
	for _, name := range names {
		if data, ok := readIfHolds(f.Path(name), digest); ok {
			return data, true
		}
	}
	return nil, false
}

// readIfHolds returns a file's bytes if they have a digest.
func readIfHolds(path string, digest result.Digest) ([]byte, bool) {
	data, err := readRegular(path)
	return data, err == nil && sha256.Sum256(data) == digest
}

// Shaders lists the paths below a root that have outputs. It is for the start of
// a whole build, and also clears away what a killed one left.
func (f *Folder) Shaders(root string) []string {
	removeAbandoned(f.dir)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ledger.reload()
	var paths []string
	for owner := range f.ledger.entries.byOwner {
		if owner.Root == root {
			paths = append(paths, owner.Path)
		}
	}
	return paths
}

// Remove deletes those of a shader's outputs that are no longer wanted, and counts them.
func (f *Folder) Remove(owner Owner, wanted func(name string) bool) (removed int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	entries := f.ledger.load()
	for _, name := range entries.ownedBy(owner) {
		if wanted(name) {
			continue
		}
		e := entries.get(name)
		if fault := errors.Join(f.remove(name, e.code), f.remove(name+MetadataSuffix, e.metadata)); fault != nil {
			err = fault
			continue
		}
		err = errors.Join(err, f.ledger.record(name, entry{}))
		removed++
	}
	return removed, err
}

// remove deletes a file that still holds what was written, and the folders that this leaves empty.
func (f *Folder) remove(name string, digest result.Digest) error {
	if _, ok := readIfHolds(f.Path(name), digest); !ok {
		return nil
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	err = root.Remove(name)
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() || root.Remove(dir) != nil {
			break
		}
	}
	return err
}

// Losses counts the times that the folder was found deleted, or emptied, with outputs in it.
func (f *Folder) Losses() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	if stamp.At(f.ledger.path()) == (stamp.Stamp{}) {
		f.ledger.reload()
	}
	return f.ledger.losses
}

// Tidy rewrites the ledger in order, without the lines that later ones replaced.
func (f *Folder) Tidy() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ledger.compact()
}

// readRegular reads a file, but not a pipe or device that has taken its name.
func readRegular(path string) ([]byte, error) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(path)
}
