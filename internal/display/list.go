package display

import (
	"fmt"
	"strings"
)

// JoinFirst joins up to limit names with commas, and counts the rest, as in "a, b and 3 more".
func JoinFirst(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}
