package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/shaderd/shaderd/internal/frontend"
	"github.com/shaderd/shaderd/internal/socket"
	"github.com/shaderd/shaderd/pipeline/result"
)

const (
	defaultOut = "shaderd-out"
	// DefaultTimeout is the time limit of each step of a job.
	DefaultTimeout = 30 * time.Second
)

// A Project is the layers as they apply to one root folder. Its paths are absolute.
type Project struct {
	Root string
	// File is the project's shaderd.toml, or "".
	File string
	// Ignored says why a shaderd.toml that was found is not the File, for a warning.
	Ignored error
	// Inputs are the paths at which a change could give another Project.
	Inputs []string
	// Targets is as the user wrote it. Empty means all.
	Targets []string
	Out     string
	// Cache is "" under --no-cache, and CacheSize 0 unless set.
	Cache     string
	CacheSize int64
	// Socket and SocketGroup are "" unless set, and Remote nil.
	Socket, SocketGroup string
	Remote              *Remote
	Jobs                int
	Timeout             time.Duration
	// Commands holds, by compiler, its program or its command template.
	Commands map[string][]string
	// Digest is equal for Projects that build alike.
	Digest     result.Digest
	Invocation Invocation

	layers     []layer           // weakest first
	extensions map[string]string // the compiler for each extension that a template claims
	recipes    sync.Map          // recipeKey -> *Recipe
}

// Load reads the configuration for a root folder.
func Load(in Invocation, root string) (*Project, error) {
	p := &Project{Root: root, Invocation: in, Commands: map[string][]string{}, extensions: map[string]string{}}
	if err := p.readLayers(readFile); err != nil {
		return nil, err
	}
	for i := range p.layers {
		if err := p.layers[i].check(); err != nil {
			return nil, err
		}
		p.addCompilers(&p.layers[i])
	}
	if err := errors.Join(p.settlePaths(), p.settleValues(), p.checkCompilerNames()); err != nil {
		return nil, err
	}
	if err := p.settleRemote(); err != nil {
		return nil, err
	}
	return p, p.seal()
}

func (p *Project) readLayers(read func(path string) (layer, error)) error {
	in := p.Invocation
	user := layer{}
	if in.UserFile != "" {
		var err error
		if user, err = read(in.UserFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	user.Trusted = true
	p.layers = []layer{user}

	if named := cmp.Or(in.File, in.Env.Get("SHADERD_CONFIG")); named != "" {
		p.File, p.Inputs = in.Abs(named), []string{in.Abs(named)}
	} else {
		p.File, p.Inputs = findFile(p.Root)
		if p.File != "" && ownedByAnother(p.File) && !user.trusts(in, filepath.Dir(p.File)) {
			p.Ignored = fmt.Errorf("%s is ignored, as another user owns it: name it with --config, or add its folder to trust in your own %s", p.File, FileName)
			p.File = ""
		}
	}
	if in.UserFile != "" {
		p.Inputs = append(p.Inputs, in.UserFile)
	}
	if p.File != "" && p.File != in.UserFile {
		project, err := read(p.File)
		if err != nil {
			return err
		}
		if project.Trust != nil {
			return fmt.Errorf("%s: trust counts only in your own %s", p.File, in.UserFile)
		}
		project.Trusted = user.trusts(in, project.Dir)
		p.layers = append(p.layers, project)
	}

	variables, err := in.variables()
	p.layers = append(p.layers,
		layer{Settings: variables, Origin: "the environment", Dir: in.Dir, Trusted: true},
		layer{Settings: in.Flags, Origin: "the command line", Dir: in.Dir, Trusted: true})
	return err
}

func (p *Project) addCompilers(l *layer) {
	for _, name := range slices.Sorted(maps.Keys(l.Compilers)) {
		compiler := l.Compilers[name]
		command := slices.Clone(compiler.Command)
		if compiler.Program != "" {
			command = []string{compiler.Program}
		}
		for i, word := range command { // the command runs elsewhere, so its own files need whole paths
			isPath := strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") || strings.HasPrefix(word, "~/")
			if isPath && !strings.Contains(word, "{") || i == 0 && filepath.Base(word) != word {
				command[i] = p.Invocation.resolve(l.Dir, word)
			}
		}
		p.Commands[name] = command
		for _, extension := range compiler.Extensions {
			p.extensions["."+strings.ToLower(strings.TrimPrefix(extension, "."))] = name
		}
	}
}

func (p *Project) checkCompilerNames() error {
	for _, l := range p.layers {
		names := []string{l.Compiler}
		for _, rule := range l.Shaders {
			names = append(names, rule.Compiler)
		}
		for _, name := range names {
			if name != "" && p.Commands[name] == nil && !slices.Contains(frontend.Known(), name) {
				return fmt.Errorf("%s: compiler: %q is not one of %s, nor under [compilers] in your own %s",
					l.Origin, name, strings.Join(frontend.Known(), ", "), FileName)
			}
		}
	}
	return nil
}

// strongest returns the value from the strongest layer that sets it.
func (p *Project) strongest(field func(*layer) string) (string, *layer) {
	for i := range slices.Backward(p.layers) {
		if value := field(&p.layers[i]); value != "" {
			return value, &p.layers[i]
		}
	}
	return "", nil
}

func (p *Project) settlePaths() error {
	var faults []error
	settle := func(key string, field func(*layer) string) string {
		path, l := p.strongest(field)
		if l == nil {
			return ""
		}
		if path = p.Invocation.resolve(l.Dir, path); !l.Trusted && !within(l.Dir, path) {
			faults = append(faults, fmt.Errorf("%s: %w", l.Origin, l.distrust(key+" outside the project's folder")))
		}
		return path
	}
	p.Out = settle("out", func(l *layer) string { return l.Out })
	p.Cache = settle("cache", func(l *layer) string { return l.Cache })
	p.Socket = settle("socket", func(l *layer) string { return l.Socket })

	if p.Out == "" {
		p.Out = filepath.Join(p.Invocation.Dir, defaultOut)
		if p.File != "" {
			p.Out = filepath.Join(filepath.Dir(p.File), defaultOut)
		}
	}
	p.Cache = cmp.Or(p.Cache, socket.DefaultCache())
	for _, l := range slices.Backward(p.layers) {
		if l.NoCache {
			p.Cache = ""
		}
		if l.NoCache || l.Cache != "" {
			break
		}
	}
	return errors.Join(faults...)
}

func (p *Project) settleValues() error {
	p.Jobs, p.Timeout = runtime.GOMAXPROCS(0), DefaultTimeout
	for _, l := range p.layers {
		p.Jobs = cmp.Or(l.Jobs, p.Jobs)
		if len(l.Targets) > 0 {
			p.Targets = l.Targets
		}
	}
	p.SocketGroup, _ = p.strongest(func(l *layer) string { return l.SocketGroup })
	if text, l := p.strongest(func(l *layer) string { return l.CacheSize }); l != nil {
		var err error
		if p.CacheSize, err = parseSize(text); err != nil {
			return fmt.Errorf("%s: cache_size: %q %w", l.Origin, text, err)
		}
		if !l.Trusted && p.Cache != "" && !within(l.Dir, p.Cache) {
			return fmt.Errorf("%s: %w", l.Origin, l.distrust("cache_size for a cache that other projects share"))
		}
	}
	if text, l := p.strongest(func(l *layer) string { return l.Timeout }); l != nil {
		var err error
		if p.Timeout, err = time.ParseDuration(text); err != nil || p.Timeout <= 0 {
			return fmt.Errorf("%s: timeout: %q is not a time such as 30s", l.Origin, text)
		}
	}
	return nil
}

// decimalComma matches a comma that does not set off thousands.
var decimalComma = regexp.MustCompile(`,\d{0,2}(\D|$)`)

// parseSize is strict because the cache remembers its cap: a forgotten unit would empty it, and keep it empty.
func parseSize(text string) (int64, error) {
	const smallest = 64 << 10
	switch size, err := humanize.ParseBytes(strings.TrimSpace(text)); {
	case err != nil || size > math.MaxInt64 || decimalComma.MatchString(text):
		return 0, errors.New("is not a size such as 2GiB or 1.5GB")
	case size < smallest:
		return 0, errors.New("is less than 64KiB: give a unit, as in 2GiB, or use --no-cache")
	default:
		return int64(size), nil
	}
}

// seal computes the Digest from what decides results, so that two commands that
// differ only in -j or in their working directory share a daemon's memory of a tree.
func (p *Project) seal() error {
	type relevant struct {
		Options Options
		Dir     string
		Text    result.Digest
	}
	var layers []relevant
	for _, l := range p.layers {
		r := relevant{l.Options, "", l.Text}
		if len(l.IncludeDirs) > 0 {
			r.Dir = l.Dir
		}
		layers = append(layers, r)
	}
	data, err := json.Marshal(struct {
		Layers     []relevant
		Commands   map[string][]string
		Extensions map[string]string
		Others     []string
	}{layers, p.Commands, p.extensions, []string{
		p.Root, p.File, p.Out, p.Timeout.String(), p.Invocation.Env.Get("PATH"), p.Invocation.Env.Get("LD_LIBRARY_PATH"),
	}})
	p.Digest = sha256.Sum256(data)
	return err
}
