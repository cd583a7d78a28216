package mask

import (
	"slices"
	"strings"
)

// letterPairs says how rare each letter from a to z is after another, from 0 for half of all cases to 9 for one in a thousand.
// Each step halves the share. The pairs were counted in the words of Go's standard library, of Kubernetes' client and of Helm.
var letterPairs = [27]string{
	"34233444376434437323454888", // at the start
	"94338649496242939231557758", // after a
	"26562897259167379335279959", // after b
	"29482872493369179452479959", // after c
	"37640668179465369436377969", // after d
	"37325558699442746123746479", // after e
	"38752279199367269455399949", // after f
	"39591743298563269236359967", // after g
	"19861899299657279463489868", // after h
	"45344449998341258433949695", // after i
	"29651999499799279719299999", // after j
	"39660548289464567926396969", // after k
	"28741689197277269844469929", // after l
	"14951999298648329946489979", // after m
	"37332418386675478721558979", // after n
	"55447559585331439244344789", // after o
	"29762775396299239143488969", // after p
	"99959999999597759969099989", // after q
	"26541659295645269433457949", // after r
	"49371683296567339731366959", // after s
	"28571683199578369334496849", // after t
	"43453559399231539222899797", // after u
	"29590899197877399778899999", // after v
	"17552883299593289238895999", // after w
	"37262576299757919991999449", // after x
	"56363998299432419423754995", // after y
	"29660697299878399666699953", // after z
}

// oddnessOfLetters returns by how many bits some letters are more likely to be random than to be a word. It is below zero
// for most words, and about 2 for each random letter.
func oddnessOfLetters(letters string) (bits int) {
	const chance = 4 // the step of one in 26

	row := 0
	for i := range len(letters) {
		letter := int(letters[i]|0x20) - 'a'
		rarity := int(letterPairs[row][letter] - '0')
		if i >= 2 && letters[i] == letters[i-1] && letters[i] == letters[i-2] {
			rarity = 0 // a filler such as xxxxxxxx is no secret
		}
		bits += rarity - chance
		row = letter + 1
	}
	return bits
}

// abbreviations are common in configuration, and have letters that no word has.
var abbreviations = strings.Fields("aws cpu gcp gpu grpc http jdbc jmx jvm jwks jwt max pvc rpc sql ssh ssl tcp tls udp vpc xml xx yyyy")

func isAbbreviation(letters string) bool {
	return len(letters) <= 4 && slices.ContainsFunc(abbreviations, func(known string) bool { return strings.EqualFold(known, letters) })
}
