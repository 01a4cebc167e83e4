package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/shaderd/shaderd/internal/output"
	"github.com/shaderd/shaderd/internal/socket"
)

// A listener is a socket, and the locks that make its daemon the only one for it and for its cache.
// The system releases a lock when its holder dies, so a leftover socket is known to be dead.
type listener struct {
	net.Listener
	locks []*flock.Flock
	note  string
}

// listen sets the options' Socket to the one that systemd hands over, if it does.
func listen(options *Options, warn func(error)) (_ *listener, err error) {
	l := &listener{}
	defer func() {
		if err != nil {
			l.release()
		}
	}()
	if l.Listener, err = inheritedListener(); err != nil {
		return nil, err
	}
	if l.Listener != nil {
		options.Socket = l.Addr().String()
	}
	path, cacheDir := options.Socket, options.Cache
	limit := socket.MaxPath
	if runtime.GOOS == "linux" {
		limit = 107
	}
	if len(path) > limit {
		return nil, fmt.Errorf("the socket's path has %d bytes, but the system allows %d: give --socket a shorter one than %s", len(path), limit, path)
	}
	if cacheDir != "" {
		if err = l.lock(filepath.Join(cacheDir, "daemon.lock"), 0o777); errors.Is(err, ErrRunning) {
			return nil, fmt.Errorf("%w for the cache %s", err, cacheDir)
		} else if err != nil { // a read-only cache
			warn(fmt.Errorf("commands will need --socket to find this daemon: %w", err))
			cacheDir = ""
		}
	}
	if l.Listener == nil {
		if err = l.bind(path, options.Group); err != nil {
			return nil, err
		}
	}
	if cacheDir != "" {
		l.note = filepath.Join(cacheDir, socket.NoteName)
		if err := output.WriteFile(l.note, []byte(path+"\n")); err != nil {
			warn(fmt.Errorf("commands will need --socket to find this daemon: %w", err))
		}
	}
	return l, nil
}

func (l *listener) lock(path string, folderMode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	lock := flock.New(path)
	if ok, err := lock.TryLock(); err != nil || !ok {
		return cmp.Or(err, ErrRunning)
	}
	l.locks = append(l.locks, lock)
	return nil
}

func (l *listener) bind(path, group string) (err error) {
	folderMode := fs.FileMode(0o700)
	if group != "" {
		folderMode = 0o711
	}
	if err = l.lock(path+".lock", folderMode); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if info, err := os.Lstat(path); err == nil {
		if info.Mode().IsRegular() || info.IsDir() {
			return fmt.Errorf("%s is in the way of the socket", path)
		}
		if connection, err := net.Dial("unix", path); err == nil {
			connection.Close()
			return fmt.Errorf("another program is listening at %s", path)
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if l.Listener, err = socket.Listen(path); err != nil || group == "" {
		return err
	}
	return shareWithGroup(path, group)
}

func (l *listener) release() {
	if l.Listener != nil {
		l.Close()
	}
	if l.note != "" {
		_ = os.Remove(l.note)
	}
	for _, lock := range l.locks {
		_ = lock.Unlock()
	}
}
