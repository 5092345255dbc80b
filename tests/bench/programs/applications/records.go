// Go's runtime and library: maps, sorting, the garbage collector and DEFLATE.
package main

import (
	"bytes"
	"compress/flate"
	"os"
	"sort"
	"strconv"
)

type record struct {
	name  string
	total int64
}

func main() {
	state := uint64(1)
	byName := map[string]*record{}
	var records []*record
	for i := int64(0); i < 1000000; i++ {
		state = state*6364136223846793005 + 1442695040888963407
		name := "user" + strconv.FormatUint(state>>33%100000, 36)
		if byName[name] == nil {
			byName[name] = &record{name: name}
			records = append(records, byName[name])
		}
		byName[name].total += i
	}
	sort.SliceStable(records, func(a, b int) bool { return records[a].total < records[b].total })

	var packed bytes.Buffer
	writer, _ := flate.NewWriter(&packed, flate.DefaultCompression)
	for _, r := range records {
		writer.Write([]byte(r.name + "," + strconv.FormatInt(r.total, 10) + "\n"))
	}
	writer.Close()
	os.Stdout.WriteString(strconv.Itoa(packed.Len()) + "\n")
}
