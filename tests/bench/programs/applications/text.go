// Go's library on text: building strings, splitting them, edit distance and base64.
package main

import (
	"encoding/base64"
	"os"
	"strconv"
	"strings"
)

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 0; i < len(a); i++ {
		diagonal := row[0]
		row[0] = i + 1
		for j := 0; j < len(b); j++ {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func main() {
	state := uint32(1)
	var text strings.Builder
	for text.Len() < 4<<20 {
		state = state*1664525 + 1013904223
		text.WriteRune([]rune("etaoin shrdlué ")[state>>20%15])
	}
	words := strings.Fields(strings.ToUpper(text.String()))
	total := 0
	for i := 1; i < len(words); i++ {
		total += editDistance(words[i-1], words[i])
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(strings.Join(words, "-")))
	total += editDistance(encoded[:6000], encoded[6000:12000])
	os.Stdout.WriteString(strconv.Itoa(total) + "\n")
}
