package daemon_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestCompilersEndWithAKilledDaemon(t *testing.T) {
	u := newUser(t, 0)
	u.Script("hang", "echo $$ >"+u.Path("pid")+"\nexec sleep 60")
	u.Configure("[compilers.hang]\ncommand = ['hang', '{input}', '{output}']\nextensions = ['.wgsl']")
	u.Write("shaders/a.wgsl", "anything")
	u.Write("pid", "")
	d := u.Watch("shaders")
	u.Eventually("the compiler", func() bool { return strings.HasSuffix(u.Read("pid"), "\n") })
	d.End(syscall.SIGKILL)
	u.Eventually("its end", func() bool {
		// A zombie, which nobody in a container may collect, has no command line.
		command, _ := os.ReadFile("/proc/" + strings.TrimSpace(u.Read("pid")) + "/cmdline")
		return len(command) == 0
	})
}
