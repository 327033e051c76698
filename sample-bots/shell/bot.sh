#!/bin/sh
# A Palestra bot that plays every game at random. Make `choose` cleverer.
# Without --unbuffered, a reply would wait in a buffer until time runs out.
exec jq --null-input --compact-output --unbuffered '
  # Picks one of .legal, given a random number. The position is in .state.
  def choose($random): .legal[$random % (.legal | length)];

  # jq has no random numbers, so each message steps a Lehmer generator.
  foreach inputs as $message (1;
    if $message.type == "start" then $message.seed + 1 else . * 48271 % 2147483647 end;
    . as $random
    | $message
    | if .type == "start" then {ready: true}
      elif .type == "turn" then {ply, move: choose($random)}
      else empty
      end
  )
'
