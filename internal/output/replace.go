package output

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// temporaryName holds the writer's process id, by which a killed one's files are known.
const temporaryName = ".shaderd-%d-%s"

// WriteFile replaces any file in one step, unless it already holds data.
func WriteFile(path string, data []byte) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // such as /dev/stdout, or a link
	}
	return Open(filepath.Dir(path)).update(filepath.Base(path), data)
}

func replace(dir, name string, data []byte) error {
	return replaceWith(dir, name, func(file io.Writer) error {
		_, err := file.Write(data)
		return err
	})
}

// replaceWith writes a file below dir by renaming. No name or link can lead it outside dir.
func replaceWith(dir, name string, write func(io.Writer) error) error {
	root, err := openRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	temporary := fmt.Sprintf(temporaryName, os.Getpid(), rand.Text()[:10]+".tmp")
	file, err := root.Create(temporary)
	if err == nil {
		err = cmp.Or(write(file), file.Close())
	}
	if err == nil {
		err = root.Rename(temporary, name)
	}
	// The folder may be new, and may even vanish again when another shader's last output is removed.
	for tries := 3; errors.Is(err, fs.ErrNotExist) && tries > 0; tries-- {
		if err = root.MkdirAll(path.Dir(name), 0o777); err == nil {
			err = root.Rename(temporary, name)
		}
	}
	if err != nil {
		_ = root.Remove(temporary)
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		return &fs.PathError{Op: "write", Path: filepath.Join(dir, name), Err: err}
	}
	return nil
}

func openRoot(dir string) (*os.Root, error) {
	root, err := os.OpenRoot(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return root, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// removeAbandoned removes the temporary files of processes that have died.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir) // a folder that is not there has none
	for _, entry := range entries {
		var pid int
		var rest string
		_, err := fmt.Sscanf(entry.Name(), temporaryName, &pid, &rest)
		if err == nil && strings.HasSuffix(rest, ".tmp") && !alive(pid) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func alive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
