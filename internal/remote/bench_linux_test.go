package remote_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shaderd/shaderd/internal/clitest"
	"github.com/shaderd/shaderd/internal/engine"
	"github.com/shaderd/shaderd/internal/reapi/reapitest"
	"github.com/shaderd/shaderd/internal/testenv"
)

// A cost is that of a command and the compilers it ran.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
}

func measure(u *clitest.User, args ...string) cost {
	u.Helper()
	var log strings.Builder
	cmd := u.Command("shaderd", args...)
	cmd.Stdout, cmd.Stderr = io.Discard, &log
	start := time.Now()
	if err := cmd.Run(); err != nil || strings.Contains(log.String(), "WRN") {
		u.Fatal(err, log.String())
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

// permutations writes a GLSL shader whose every variant has code of its own.
func permutations(u *clitest.User, variants int) {
	testenv.Tool(u, "glslc")
	u.Copy(clitest.Example("glsl"), "example")
	u.Copy("example/common", "shaders/common")
	source := u.Read("example/lit.frag")
	if strings.Count(source, "0.05") != 1 {
		u.Fatal("lit.frag no longer has the constant 0.05")
	}
	const perFile = 100
	values := make([]int, perFile)
	for n := range values {
		values[n] = n
	}
	list, err := json.Marshal(values)
	u.Must(err)
	u.Write("shaders/shaderd.toml", fmt.Sprintf("[[shaders]]\nmatch = \"*.frag\"\nvariants = { N = %s }\n", list))
	for file := range (variants + perFile - 1) / perFile {
		u.Write(fmt.Sprintf("shaders/%d.frag", file), strings.Replace(source, "0.05", fmt.Sprintf("(0.05 + float(%d + N) / 1048576.0)", file*perFile), 1))
	}
}

// BenchmarkPrewarm compiles 100,000 results from GLSL for all targets, and imports them elsewhere.
func BenchmarkPrewarm(b *testing.B) {
	for b.Loop() {
		u := clitest.NewUser(b)
		targets := len(engine.AllTargets())
		permutations(u, (100_000+targets-1)/targets)
		compiled := measure(u, "prewarm", "shaders")
		measure(u, "cache", "export", "bundle")
		imported := measure(u, "cache", "import", "--cache", "other", "bundle")
		b.ReportMetric(float64(targets), "targets")
		b.ReportMetric(compiled.wall.Seconds(), "prewarm-s")
		b.ReportMetric(compiled.cpu.Seconds(), "prewarm-CPU-s")
		b.ReportMetric(compiled.peakMB, "prewarm-peak-MB")
		b.ReportMetric(imported.wall.Seconds(), "import-s")
		b.ReportMetric(imported.cpu.Seconds(), "import-CPU-s")
		b.ReportMetric(float64(len(u.Read("bundle")))/1e6, "bundle-MB")
	}
}

// BenchmarkWorkers prewarms the same 2,000 variants with one worker and with two:
// here, and as slots of the reference server, which shares this machine's cores with the client.
func BenchmarkWorkers(b *testing.B) {
	const variants = 2000
	u := clitest.NewUser(b)
	permutations(u, variants)
	runs := 0
	run := func(flags ...string) cost {
		runs++
		return measure(u, append([]string{"prewarm", "--cache", fmt.Sprint("cache", runs), "shaders"}, flags...)...)
	}
	b.Run("local", func(b *testing.B) {
		for b.Loop() {
			one, two := run("-j", "1"), run("-j", "2")
			b.ReportMetric(one.wall.Seconds(), "one-s")
			b.ReportMetric(two.wall.Seconds(), "two-s")
			b.ReportMetric(one.cpu.Seconds()*1e3/variants, "CPU-ms/variant")
		}
	})
	b.Run("remote", func(b *testing.B) {
		for b.Loop() {
			var costs []cost
			for slots := 1; slots <= 2; slots++ {
				server := reapitest.StartReference(b, slots)
				flags := []string{"--remote", server.URL, "--remote-execute", "--remote-read-only"}
				run(flags...) // warms the JVM, and uploads the worker
				costs = append(costs, run(flags...))
				server.Kill()
			}
			b.ReportMetric(costs[0].wall.Seconds(), "one-s")
			b.ReportMetric(costs[1].wall.Seconds(), "two-s")
			b.ReportMetric(costs[0].cpu.Seconds()*1e3/variants, "client-CPU-ms/variant")
		}
	})
}
