package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/shaderd/shaderd/internal/clitest"
	"github.com/shaderd/shaderd/internal/testenv"
	"github.com/shaderd/shaderd/pipeline/result"
)

func TestEqualVariantsAreCompiledOnce(t *testing.T) {
	u := withGlslc(t)
	u.Write("a.frag", fragment("REAL", "#if NAMED", "float unused;", "#endif"))
	u.Write("shaderd.toml", "[[shaders]]\nmatch = 'a.frag'\nvariants = { REAL = [1, 2], NAMED = [0, 1], IDLE = [0, 1] }\n")
	exit := u.Run(0, "build", "--json", "--target", gpu, "-j4")
	wantText(u, exit.Stderr, "building 1 shader in 8 variants")
	misses := 0
	for _, r := range u.Records(exit.Stdout) {
		if r.Cache == result.Miss {
			misses++
		}
	}
	wantEqual(u, "back end runs", misses, 2)

	u.Write("shaderd.toml", "defines = { NAMED = 0 }\n[[shaders]]\nmatch = 'a.frag'\nvariants = { REAL = [1, '1 + 1'] }\n")
	wantAllHits(u, "fewer variants", u.Build(0, "--target", gpu))
	wantList(u, "outputs", codeFiles(u, "shaderd-out"), "mali-g57/a.frag.REAL=1%20+%201.bin", "mali-g57/a.frag.REAL=1.bin")
}

func TestSpecialisationReachesModuleReflectionAndCode(t *testing.T) {
	u := withModules(t)
	u.Write("shaderd.toml", "[[shaders]]\nmatch = '*.comp.spv'\nspecialize = { 0 = [0.5, 0.375] }\n")
	records := u.Build(0, "shaders/fx/particles.comp.spv", spirvAndGPU)
	wantEqual(u, "variant", records[2].Variant, "spec0=0.375")
	wantEqual(u, "the default's module", records[0].SHA256, digestOf(u.Read("shaders/fx/particles.comp.spv")))
	wantText(u, u.Read(records[2].Output+".json"), `"default": 0.375`)
	wantEqual(u, "other code", records[1].SHA256 != records[3].SHA256, true)

	u.Write("shaderd.toml", "[[shaders]]\nmatch = '*.comp.spv'\nspecialize = { 0 = ['high'] }\n")
	wantText(u, u.Run(1, "build", "shaders").Stderr, `constant 0 has type float, and cannot be "high"`)
}

func TestEachEntryPointOfAModuleIsAResult(t *testing.T) {
	linker := testenv.Tool(t, "spirv-link")
	u := withModules(t)
	u.Must(u.Command(linker, "shaders/mesh.vert.spv", "shaders/fx/glow.frag.spv", "-o", "both.spv").Run())
	u.Build(0, "both.spv", "--target", gpu)
	wantList(u, "outputs", codeFiles(u, "shaderd-out"), "mali-g57/both.main.fragment.bin", "mali-g57/both.main.vertex.bin")
	wantText(u, u.Run(2, "disasm", "both.spv").Stderr, "name one entry point", "main.vertex")
	u.Run(0, "disasm", "both.spv", "--entry", "fragment", "--target", gpu)
}

func TestStarterAndAnnotatedConfigurationsLoad(t *testing.T) {
	u := withModules(t)
	u.Run(0, "init")
	wantText(u, u.Run(2, "init").Stderr, "exists already")
	u.Run(0, "build")

	configs := filepath.Join(clitest.Repository(), "configs")
	u.Configure(u.Read(filepath.Join(configs, "user.toml")))
	u.Must(os.RemoveAll(u.Path("shaders")))
	u.Write("shaders/materials/wood.frag", "")
	u.Write("shaders/post/blur.comp", "")
	u.Write("mesh.hlsl", "")
	for file, count := range map[string]string{"game.toml": "2 shaders in 14 variants", "hlsl.toml": "3 shaders in 4 variants"} {
		u.Write("shaderd.toml", u.Read(filepath.Join(configs, file)))
		wantText(u, u.Run(0, "build", "--dry-run").Stdout, count)
	}
}
