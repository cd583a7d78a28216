package render

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/getter"
	"sigs.k8s.io/yaml"
)

// plugin is the part of a plugin.yaml that makes it a getter, in Helm 3's form or in Helm 4's.
type plugin struct {
	Name        string
	Downloaders []struct {
		Protocols []string
		Command   string
	}
	RuntimeConfig struct {
		ProtocolCommands []struct {
			Protocols       []string
			PlatformCommand []platformCommand
		}
	}
}

type platformCommand struct {
	OS, Arch, Command string
	Args              []string
}

// fit ranks how closely a command names this platform. It is negative for one of another platform.
func (c platformCommand) fit() int {
	isOwnSystem := strings.EqualFold(c.OS, runtime.GOOS)
	switch {
	case isOwnSystem && strings.EqualFold(c.Arch, runtime.GOARCH):
		return 2
	case isOwnSystem && c.Arch == "":
		return 1
	case c.OS == "" && c.Arch == "":
		return 0
	default:
		return -1
	}
}

// pluginGetters returns the getters of the installed plugins that are programs. Helm 3's SDK finds none at all once a
// plugin in Helm 4's form is among them.
func pluginGetters(settings *cli.EnvSettings) (getters getter.Providers) {
	for _, folder := range filepath.SplitList(settings.PluginsDirectory) {
		entries, _ := os.ReadDir(folder) // without the folder there is no plugin
		for _, entry := range entries {
			getters = append(getters, gettersIn(filepath.Join(folder, entry.Name()), settings)...)
		}
	}
	return getters
}

func gettersIn(folder string, settings *cli.EnvSettings) (getters getter.Providers) {
	var p plugin
	content, err := os.ReadFile(filepath.Join(folder, "plugin.yaml"))
	if err != nil || yaml.Unmarshal(content, &p) != nil {
		return nil
	}
	add := func(protocols []string, command string) {
		getters = append(getters, getter.Provider{Schemes: protocols, New: getter.NewPluginGetter(command, settings, p.Name, folder)})
	}

	for _, downloader := range p.Downloaders {
		add(downloader.Protocols, downloader.Command)
	}
	for _, protocol := range p.RuntimeConfig.ProtocolCommands {
		commands := slices.DeleteFunc(protocol.PlatformCommand, func(c platformCommand) bool { return c.fit() < 0 })
		if len(commands) > 0 {
			best := slices.MaxFunc(commands, func(a, b platformCommand) int { return a.fit() - b.fit() })
			add(protocol.Protocols, strings.Join(append([]string{best.Command}, best.Args...), " "))
		}
	}
	return getters
}
