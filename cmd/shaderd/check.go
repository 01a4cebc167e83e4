package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shaderd/shaderd/internal/config"
	"github.com/shaderd/shaderd/internal/cost"
	"github.com/shaderd/shaderd/internal/engine"
	"github.com/shaderd/shaderd/internal/gate"
	"github.com/shaderd/shaderd/internal/output"
	"github.com/shaderd/shaderd/internal/source"
	"github.com/shaderd/shaderd/pipeline/result"
)

type checkFlags struct {
	format, baseline string
	update, strict   bool
}

var checkFormats = []string{"text", "json", "github"}

func checkCommand(a *app) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Fail if shaders are over budget, or cost more than a baseline",
		Example: "  shaderd check --baseline shaderd-baseline.json --update shaders\n" +
			"  shaderd check --baseline shaderd-baseline.json shaders",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			return a.check(cmd.Context(), paths, &f)
		},
	}
	a.addCompileFlags(cmd)
	a.addRemoteFlags(cmd)
	addFormatFlag(cmd, &f.format, checkFormats)
	flags := cmd.Flags()
	flags.StringVar(&f.baseline, "baseline", "", "compare with the figures in `FILE`")
	flags.BoolVar(&f.update, "update", false, "write today's figures to the baseline")
	flags.BoolVar(&f.strict, "strict", false, "fail if a target cannot run a shader")
	return cmd
}

func (a *app) check(ctx context.Context, paths []string, f *checkFlags) error {
	format, err := a.format(f.format, checkFormats)
	if err != nil {
		return err
	}
	baseline, err := f.readBaseline()
	if err != nil {
		return err
	}
	records, summary, err := a.measure(ctx, paths, false)
	if err != nil {
		return err
	}
	scope, err := a.checkScope(paths, summary.Targets)
	if err != nil {
		return err
	}
	results, err := a.withRules(records, scope.base)
	if err != nil {
		return err
	}
	a.warnOfIdleBudgets(scope, results)
	if baseline != nil && !f.update {
		if scope.folders && len(baseline.Entries) > 0 && !shareAFile(baseline, results) {
			return fmt.Errorf("%s has none of these shaders, whose names here start from %s: check from where it was written, or use --update", f.baseline, scope.base)
		}
		if len(baseline.Entries) > 0 && !slices.ContainsFunc(baseline.Entries, func(e gate.Entry) bool { return slices.Contains(scope.targets, e.Target) }) {
			return fmt.Errorf("%s has no results for %s, so nothing could be worse: --update adds them", f.baseline, strings.Join(scope.targets, ", "))
		}
		if baseline.Compiler != compilerName() {
			a.log.Warn().Msgf("the baseline is from %s, so some changes may be the compiler's", plain(baseline.Compiler))
		}
	} else if baseline == nil && !slices.ContainsFunc(results, func(r gate.Result) bool { return len(r.Limits) > 0 }) {
		a.log.Warn().Msgf("no [[budgets]] in %s match and there is no --baseline, so only errors can fail", config.FileName)
	}

	findings := gate.Check(results, baseline, scope.holds)
	if f.update && len(baseline.Entries) == 0 { // a first baseline would list every shader
		findings = slices.DeleteFunc(findings, func(f gate.Finding) bool { return f.Kind == gate.Appeared })
	}
	fails := func(k gate.Kind) bool { return k.Fails() && (!f.update || k != gate.Worse && k != gate.Stopped) }
	printer := findingPrinter{format: format, base: scope.base, fails: fails}
	printer.print(findings, len(results))
	if f.update {
		if summary.Failed > 0 {
			a.log.Error().Msgf("%s is left as it was, since some shaders do not compile", plain(f.baseline))
			return errFailed
		}
		if err := output.WriteFile(f.baseline, baseline.Updated(compilerName(), results, scope.holds).Text()); err != nil {
			return err
		}
		a.log.Info().Msgf("wrote %s", plain(f.baseline))
	}
	if f.strict && tellUnsupported(records) || slices.ContainsFunc(findings, func(f gate.Finding) bool { return fails(f.Kind) }) {
		return errFailed
	}
	return nil
}

// readBaseline returns nil if none is named. An update may start from none, but never overwrites what it cannot read.
func (f *checkFlags) readBaseline() (*gate.Baseline, error) {
	if f.baseline == "" {
		if f.update {
			return nil, errors.New("--update needs --baseline FILE")
		}
		return nil, nil
	}
	text, err := os.ReadFile(f.baseline)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case f.update && (missing || err == nil && len(text) == 0):
		return &gate.Baseline{}, nil
	case missing:
		return nil, fmt.Errorf("there is no baseline %s: --update writes it", f.baseline)
	case err != nil:
		return nil, err
	}
	baseline, err := gate.Parse(source.Decode(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.baseline, err)
	}
	return baseline, nil
}

// warnOfIdleBudgets speaks only if the whole project was checked: a budget may be for another part.
func (a *app) warnOfIdleBudgets(scope *checkScope, results []gate.Result) {
	if !slices.Contains(scope.paths, scope.base) {
		return
	}
	names := make([]string, len(results))
	for i := range results {
		names[i] = results[i].Path
	}
	for _, warning := range scope.project.IdleBudgets(names) {
		a.warn(warning)
	}
}

func shareAFile(baseline *gate.Baseline, results []gate.Result) bool {
	files := map[string]bool{}
	for _, e := range baseline.Entries {
		files[e.Path] = true
	}
	return slices.ContainsFunc(results, func(r gate.Result) bool { return files[r.Path] })
}

// A checkScope is the part of a baseline that one call speaks for.
type checkScope struct {
	// base is where a baseline's names start: beside the configuration, or else the working directory.
	base           string
	paths, targets []string
	folders        bool
	project        *config.Project
}

func (a *app) checkScope(paths, targets []string) (*checkScope, error) {
	project, err := a.project(paths[0])
	if err != nil {
		return nil, err
	}
	scope := &checkScope{base: project.Invocation.Dir, targets: targets, project: project}
	if project.File != "" {
		scope.base = filepath.Dir(project.File)
	}
	for _, path := range paths {
		path = project.Invocation.Abs(path)
		info, err := os.Stat(path)
		scope.paths, scope.folders = append(scope.paths, path), scope.folders || err == nil && info.IsDir()
	}
	return scope, nil
}

func (s *checkScope) holds(key gate.Key) bool {
	return slices.Contains(s.targets, key.Target) && slices.ContainsFunc(s.paths, func(path string) bool {
		_, below := source.Below(path, filepath.Join(s.base, key.Path))
		return below
	})
}

// withRules gives each record its name in a baseline, its budget and its tolerances.
func (a *app) withRules(records []result.Record, base string) ([]gate.Result, error) {
	projects, results := map[string]*config.Project{}, make([]gate.Result, len(records))
	for i, record := range records {
		project := projects[record.Root]
		if project == nil {
			var err error
			if project, err = a.project(record.Root); err != nil {
				return nil, err
			}
			if err := project.CheckBudgetTargets(engine.TargetNames(engine.KnownTargets())[1:]); err != nil {
				return nil, err
			}
			projects[record.Root] = project
		}
		r := &results[i]
		r.Key = gate.Key{Path: nameFrom(base, record.Root, record.Path), Variant: record.Variant, Entry: record.Entry, Stage: record.Stage, Target: record.Target}
		r.Status, r.Limits, r.Tolerances = record.Status, project.Limits(record.Path, record.Target), project.Tolerances()
		if record.Stats != nil {
			r.Values = new(cost.Of(record.Stats))
			continue
		}
		for _, d := range record.Diagnostics {
			if r.Cause.Severity != result.SeverityError {
				r.Cause, r.Cause.File = d, nameFrom(base, record.Root, d.File)
			}
		}
	}
	return results, nil
}

// nameFrom spells a name in a root as a path from base.
func nameFrom(base, root, name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(root, name)
	}
	if relative, err := filepath.Rel(base, name); err == nil {
		name = relative
	}
	return strings.ToValidUTF8(filepath.ToSlash(name), "\uFFFD") // as JSON will store it
}
