// Package watch turns changes below a folder into settled sets of dirty paths.
//
// It never says what happened to a path, because the system's events cannot be
// trusted that far: editors save by renaming, queues overflow, and folders
// arrive with their contents. It promises only that after the last change to a
// file, that file or a folder above it is reported. Look at the disk for the rest.
package watch

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Options configure [New]. The zero value is ready to use.
type Options struct {
	// Skip, if set, says which files and folders to leave out. It is not asked
	// about the root, nor about paths given to [Watcher.Add].
	Skip func(path string) bool
	// Poll, if not zero, compares the tree at this interval instead of asking the
	// system for events, which network drives do not send.
	Poll time.Duration
	// Warn, if set, is told of trouble that the watcher has worked round.
	Warn func(error)
}

// fallbackPoll is the interval used when the system refuses to watch.
const fallbackPoll = 500 * time.Millisecond

// A source finds out which paths may have changed. Only the watcher's own
// goroutine calls it. After an error it is closed, and polling takes over.
type source interface {
	// add starts on a file or a tree, which need not exist.
	add(path string) error
	// notices is signalled when changed has something to say.
	notices() <-chan struct{}
	changed() []string
	// settled is told of paths that are about to be reported.
	settled(paths []string) error
	close()
}

// A Watcher watches a folder and all below it, following symbolic links.
// Its methods are safe for concurrent use.
type Watcher struct {
	options Options
	scope   *scope
	source  source
	settler *settler

	changes chan []string
	adds    chan addition
	stop    func()
	closing chan struct{}
	closed  chan struct{}
}

type addition struct {
	path string
	done chan struct{}
}

// New starts watching root, which must be a folder now but may later be deleted
// and come back. Changes made after it returns are reported, so list the tree then.
func New(root string, options Options) (*Watcher, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(root); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", root)
	}
	w := &Watcher{
		options: options,
		scope:   newScope(root, options.Skip),
		settler: newSettler(),
		changes: make(chan []string),
		adds:    make(chan addition),
		closing: make(chan struct{}),
		closed:  make(chan struct{}),
	}
	w.stop = sync.OnceFunc(func() { close(w.closing) })
	if options.Poll > 0 {
		w.source = newPoller(w.scope, options.Poll)
	} else if w.source, err = newNotifier(w.scope, w.warn); err != nil {
		w.source = w.fallbackPoller(err)
	}
	w.check(w.source.add(root))
	go w.run()
	return w, nil
}

// Changes delivers sets of absolute paths, sorted, spelled as they are reached
// from the root or from a path that was added. A path may be gone, and a folder
// stands for everything below it. While nobody receives, the sets merge.
// Close closes the channel.
func (w *Watcher) Changes() <-chan []string { return w.changes }

// Add also watches a file, or a folder and all below it, which need not exist
// yet. A path that was not already covered is reported once, since it may have
// changed between the caller's reading it and this call.
func (w *Watcher) Add(path string) {
	path, err := filepath.Abs(path)
	if err != nil {
		w.warn(err)
		return
	}
	if w.scope.covers(path) {
		return
	}
	done := make(chan struct{})
	select {
	case w.adds <- addition{path, done}:
		<-done
	case <-w.closed:
	}
}

// Close stops the watcher. The error is always nil.
func (w *Watcher) Close() error {
	w.stop()
	<-w.closed
	return nil
}

func (w *Watcher) run() {
	defer close(w.closed)
	defer close(w.changes)
	defer func() { w.source.close() }()
	var ready pathSet
	for {
		var out chan<- []string
		if ready.len() > 0 {
			out = w.changes
		}
		select {
		case <-w.closing:
			return
		case out <- ready.list():
			ready = pathSet{}
		case <-w.source.notices():
			w.settler.touch(w.source.changed(), time.Now())
		case <-w.settler.timer.C:
			paths := w.settler.take(time.Now())
			w.check(w.source.settled(paths))
			ready.add(paths)
		case a := <-w.adds:
			if !w.scope.covers(a.path) {
				w.scope.add(a.path)
				w.check(w.source.add(a.path))
				w.settler.touch([]string{a.path}, time.Now())
			}
			close(a.done)
		}
	}
}

// check changes to polling after an error, and reports everything, since events may be lost.
func (w *Watcher) check(err error) {
	if err == nil {
		return
	}
	w.source.close()
	w.source = w.fallbackPoller(err)
	for _, top := range w.scope.tops() {
		_ = w.source.add(top) // a poller has no errors
	}
	w.settler.touch(w.scope.tops(), time.Now())
}

func (w *Watcher) fallbackPoller(cause error) source {
	w.warn(fmt.Errorf("polling %s instead of waiting for events: %w", w.scope.root, explainLimit(cause)))
	return newPoller(w.scope, fallbackPoll)
}

func (w *Watcher) warn(err error) {
	if w.options.Warn != nil {
		w.options.Warn(err)
	}
}
