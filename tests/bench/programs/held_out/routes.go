// Shortest routes over a grid of hills, with a heap behind an interface, reported as text.
package main

import (
	"container/heap"
	"fmt"
	"math"
	"strconv"
)

const side = 96

type visit struct {
	cell int
	cost float64
}

type frontier []visit

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(a, b int) bool { return f[a].cost < f[b].cost }
func (f frontier) Swap(a, b int)      { f[a], f[b] = f[b], f[a] }
func (f *frontier) Push(v any)        { *f = append(*f, v.(visit)) }
func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}

func costsFrom(start int, heights []float64) []float64 {
	costs := make([]float64, len(heights))
	for i := range costs {
		costs[i] = math.Inf(1)
	}
	costs[start] = 0
	open := &frontier{{start, 0}}
	for open.Len() > 0 {
		here := heap.Pop(open).(visit)
		if here.cost > costs[here.cell] {
			continue
		}
		for _, step := range [...][2]int{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			x, y := here.cell%side+step[0], here.cell/side+step[1]
			if x < 0 || y < 0 || x >= side || y >= side {
				continue
			}
			next := y*side + x
			climb := heights[next] - heights[here.cell]
			if cost := here.cost + math.Sqrt(1+float64(climb*climb)); cost < costs[next] {
				costs[next] = cost
				heap.Push(open, visit{next, cost})
			}
		}
	}
	return costs
}

func main() {
	heights := make([]float64, side*side)
	state := uint32(1)
	for i := range heights {
		state = state*1664525 + 1013904223
		heights[i] = float64(state>>24) / 32
	}
	sum := uint32(0)
	var line []byte
	for route := 0; route < 100; route++ {
		for _, cost := range costsFrom(route*89, heights)[:2000] {
			line = strconv.AppendFloat(line[:0], cost, 'g', -1, 64)
			for _, letter := range line {
				sum = sum*31 + uint32(letter)
			}
		}
	}
	fmt.Println(sum)
}
