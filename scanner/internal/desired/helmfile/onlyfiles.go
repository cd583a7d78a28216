package helmfile

// IsOnlyFiles reports whether the state is one of [Of]: a chart and values files that the user named, with no helmfile behind them.
func (s *State) IsOnlyFiles() bool { return len(s.Releases) == 1 && s.Releases[0].entry == nil }
