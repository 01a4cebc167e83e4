package main

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/shaderd/shaderd/daemon"
	"github.com/shaderd/shaderd/internal/build"
	"github.com/shaderd/shaderd/internal/control"
	"github.com/shaderd/shaderd/internal/socket"
)

// joinTimeout is how long another daemon, which is starting or stopping, is waited for.
const joinTimeout = 4 * time.Second

func watchCommand(a *app) *cobra.Command {
	var poll time.Duration
	cmd := &cobra.Command{
		Use:   "watch [DIR]",
		Short: "Compile on every save, and serve the results on a socket",
		Long: "Runs the daemon in the foreground, and prints a line for each result. If the cache has a daemon\n" +
			"already, DIR is added to that one for as long as this command runs.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.watch(cmd.Context(), append(args, ".")[0], poll)
		},
	}
	a.addCompileFlags(cmd)
	a.addOutFlag(cmd)
	cmd.Flags().DurationVar(&poll, "poll", 0, "look for changes every `TIME`, as a network drive needs")
	cmd.Flags().Lookup("poll").NoOptDefVal = "1s"
	return cmd
}

func (a *app) watch(ctx context.Context, dir string, poll time.Duration) error {
	project, err := a.project(dir)
	if err != nil {
		return err
	}
	// With a thread to spare, an event need not wait for a busy worker to be preempted.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), project.Jobs) + 2)
	printer := a.resultPrinter()
	options := daemon.Options{
		Roots: []string{dir}, Cache: project.Cache, CacheSize: project.CacheSize, Socket: project.Socket,
		Jobs: project.Jobs, Poll: poll, Log: a.log,
		Command: &control.Command{Invocation: project.Invocation, Report: printer},
	}
	for deadline := time.Now().Add(joinTimeout); ; time.Sleep(20 * time.Millisecond) {
		running := daemon.Run(ctx, options)
		if !errors.Is(running, daemon.ErrRunning) {
			return running
		}
		other := cmp.Or(socket.Noted(project.Cache), socketOf(project))
		request := control.WatchRequest{Invocation: project.Invocation, Root: dir, Poll: poll}
		switch err := control.Daemon(other).Watch(ctx, request, joined{printer, a, other}); {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			a.log.Info().Msg("the daemon has stopped")
			return nil
		case !errors.Is(err, control.ErrAbsent):
			return err
		case time.Now().After(deadline):
			return errors.Join(running, err)
		}
	}
}

// joined is the report of a watch that another daemon serves.
type joined struct {
	*resultPrinter
	app    *app
	socket string
}

func (j joined) Planned(build.Plan) {
	j.app.log.Info().Str("socket", j.socket).Msg("joined the running daemon")
}
