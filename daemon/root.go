package daemon

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/shaderd/shaderd/internal/build"
	"github.com/shaderd/shaderd/internal/config"
	"github.com/shaderd/shaderd/internal/control"
	"github.com/shaderd/shaderd/pipeline/result"
	"github.com/shaderd/shaderd/watch"
)

// A root is a folder that is being watched, with one command's flags.
type root struct {
	server  *server
	request control.WatchRequest
	// dir is as the user gave it, made absolute; resolved has its links followed.
	dir, resolved string
	// followers is guarded by the lock of the server's roots.
	followers int

	// tree is replaced when the configuration changes.
	tree atomic.Pointer[build.Tree]
	// watcher belongs to the goroutine of run.
	watcher        *watch.Watcher
	closing, ended chan struct{}
	// endSupply ends the tree's use of its remote.
	endSupply func()
}

// openTree also returns the project as this request has it: a tree that is
// shared keeps that of its first user, whose remote may be another.
func (s *server) openTree(request control.WatchRequest, dir string) (*build.Tree, *config.Project, error) {
	project, err := config.Load(request.Invocation, dir)
	if err != nil {
		return nil, nil, err
	}
	tree, err := s.builder.Open(project, build.TreeOptions{})
	return tree, project, err
}

// adopt starts watching for a tree, in place of any earlier one, and queues its work.
func (r *root) adopt(tree *build.Tree, project *config.Project) error {
	ctx, cancel := context.WithCancel(context.Background())
	supplier, err := r.server.builder.Supplier(ctx, project, r.server.warn)
	endSupply := func() { cancel(); supplier.Close() }
	if err != nil {
		endSupply()
		tree.Release()
		return err
	}
	watcher, err := watch.New(r.dir, watch.Options{Skip: tree.Skips, Poll: r.request.Poll, Warn: r.server.warn})
	if err != nil {
		endSupply()
		tree.Release()
		return err
	}
	for _, path := range tree.Project.Inputs {
		if path == tree.Project.File || path == tree.Project.Inputs[0] {
			watcher.Add(path)
		}
	}
	if old := r.tree.Swap(tree); old != nil {
		r.watcher.Close()
		old.Retire()
		r.endSupply()
		r.server.events.publish(r, nil)
	}
	r.watcher, r.endSupply = watcher, endSupply
	plan := tree.Follow(&build.Observer{
		Publish:  func(record result.Record) { r.server.events.publish(r, &record) },
		Watch:    watcher.Add,
		Warn:     r.server.warn,
		Supplier: supplier,
	})
	r.server.log.Info().Str("root", r.dir).Int("shaders", plan.Shaders).Int("variants", plan.Variants).Msg("watching")
	return nil
}

// run passes changes on until the root is closed.
func (r *root) run() {
	defer close(r.ended)
	for {
		select {
		case paths := <-r.watcher.Changes():
			if !r.touchesConfiguration(paths) || !r.reload() {
				r.tree.Load().Update(paths)
			}
		case <-r.closing:
			r.watcher.Close()
			r.tree.Load().Retire()
			r.endSupply()
			return
		}
	}
}

func (r *root) touchesConfiguration(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return path == r.dir || slices.Contains(r.tree.Load().Project.Inputs, path)
	})
}

// reload reads the configuration again, and reports whether a new one took over.
func (r *root) reload() bool {
	tree, project, err := r.server.openTree(r.request, r.dir)
	if err == nil && tree == r.tree.Load() {
		tree.Release()
		return false
	}
	if err == nil {
		if project.Ignored != nil {
			r.server.warn(project.Ignored)
		}
		err = r.adopt(tree, project)
	}
	if err != nil {
		r.server.warn(fmt.Errorf("the old configuration stays in force: %w", err))
	}
	return err == nil
}

func (r *root) close() {
	close(r.closing)
	<-r.ended
}
