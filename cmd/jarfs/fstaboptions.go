package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// genericOptions are for mount(8) or systemd, or make no difference: a mount is always nosuid and
// nodev, and has no programs and no access times.
var genericOptions = strings.Fields(`defaults auto noauto nofail _netdev comment user users nouser owner group
	async suid nosuid dev nodev exec noexec atime noatime diratime nodiratime relatime norelatime strictatime lazytime`)

// oneOption ends at a comma, unless that is in double quotes, as in libmount.
var oneOption = regexp.MustCompile(`(?:[^,"]|"[^"]*")+`)

// fstabOptions turns the options of mount(8) into the flags of 'jarfs mount'.
type fstabOptions struct {
	flags  *pflag.FlagSet
	sloppy bool

	variables map[string]string
}

func (o *fstabOptions) parse(lists []string) error {
	for _, list := range lists {
		if strings.Count(list, `"`)%2 != 0 {
			return fmt.Errorf("a double quote is not closed in %q", list)
		}
		for _, option := range oneOption.FindAllString(list, -1) {
			if err := o.set(strings.Cut(strings.ReplaceAll(option, `"`, ""), "=")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *fstabOptions) set(name, value string, hasValue bool) error {
	flag := o.flags.Lookup(strings.ReplaceAll(name, "_", "-"))
	variable, isVariable := strings.CutPrefix(name, "env.")
	switch {
	case slices.Contains(genericOptions, name) || strings.HasPrefix(strings.ToLower(name), "x-"):
	case name == "rw": // mount(8) adds it to every list that lacks ro, so it must not undo a read_only
	case name == "ro":
		return o.flags.Set("read-only", "true")
	case name == "remount":
		return errors.New("remount is not supported; unmount, and mount again")
	case (!isVariable || variable == "") && (flag == nil || name == "foreground"):
		if !o.sloppy {
			return fmt.Errorf(`unknown option %q; if it is part of a value with a comma, quote that: parent="a.jar,b.jar"`, name)
		}
		warn([]string{fmt.Sprintf("skipping the unknown option %q", name)})
	case !hasValue && flag != nil && flag.NoOptDefVal != "":
		return o.flags.Set(flag.Name, flag.NoOptDefVal)
	case value == "":
		return fmt.Errorf("the option %s needs a value, as in %[1]s=VALUE", name)
	case isVariable:
		o.variables[variable] = value
	case (name == "state" || name == "library" && !strings.Contains(value, ":")) && !filepath.IsAbs(value) && !strings.HasPrefix(value, "~/"):
		return fmt.Errorf("%s=%s is relative; give the whole path", name, value)
	default:
		return o.flags.Set(flag.Name, value)
	}
	return nil
}
