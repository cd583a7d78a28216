package cli

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// shardFlag is the pflag.Value of --shard. The zero value includes every context.
type shardFlag report.Shard

func (s *shardFlag) isSet() bool {
	return s.Count > 0
}

// includes reports whether a context falls to the shard. That depends on the context's name alone, so that adding a
// context moves no other.
func (s *shardFlag) includes(context string) bool {
	if !s.isSet() {
		return true
	}

	sum := sha256.Sum256([]byte(context))
	hash := int(binary.BigEndian.Uint32(sum[:]) >> 1) // 31 bits fit an int on every platform
	return hash%s.Count == s.Index
}

func (s *shardFlag) Set(text string) error {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)

	isInRange := 0 <= index && index < count && count <= report.MaxShards
	if indexErr != nil || countErr != nil || !isInRange {
		return fmt.Errorf("write I/N, with I from 0 to N-1 and N at most %d", report.MaxShards)
	}
	*s = shardFlag{Index: index, Count: count}
	return nil
}

func (s *shardFlag) String() string {
	if !s.isSet() {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (*shardFlag) Type() string { return "I/N" }
