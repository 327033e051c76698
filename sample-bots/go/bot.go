// A Palestra bot that plays every game at random. Make choose cleverer.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"math/rand"
	"os"
)

// message holds the fields of "start" and "turn" that this bot uses.
type message struct {
	Type  string
	Game  string
	Seat  int
	Seed  int64
	Ply   int
	State json.RawMessage
	Legal []string
}

var random = rand.New(rand.NewSource(0))

// choose picks one of turn.Legal. The position is in turn.State.
func choose(turn message) string {
	return turn.Legal[random.Intn(len(turn.Legal))]
}

func send(reply map[string]any) {
	if err := json.NewEncoder(os.Stdout).Encode(reply); err != nil {
		log.Fatal(err)
	}
}

func main() {
	input := json.NewDecoder(os.Stdin)
	for {
		var m message
		if err := input.Decode(&m); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		switch m.Type {
		case "start":
			random.Seed(m.Seed)
			send(map[string]any{"ready": true})
		case "turn":
			send(map[string]any{"ply": m.Ply, "move": choose(m)})
		}
	}
}
