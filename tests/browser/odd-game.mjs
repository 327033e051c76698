// A rules program that strains the viewer. It has up to 16 seats and secret moves, every text in it
// is markup, and its views are odd JSON. With a second argument, it draws a hostile SVG.
import { createInterface } from "node:readline";

const [markup, draws] = process.argv.slice(2);
const quoted = JSON.stringify(markup);

const kept = `"kept":"${"a text that makes a patch worth while ".repeat(3)}"`;
const VIEWS = [
  `{${kept},"twice":1,"twice":2,"\\u00e9":1,${quoted}:[${quoted}]}`,
  `{${kept},"twice":3,"twice":2,"é":1,"board":[${quoted}]}`,
  `{${kept},"twice":3,"\\u00e9":1,"board":["ab","c"]}`,
  `{"length":0,"é":1,${kept},"board":["😀.",". "]}`,
  quoted,
  "null",
  "-1.5",
  '[[],{},"",false]',
];

const picture = (view) => `<svg viewBox="0 0 200 40" onload="alert(1)">
  <script>alert(2)</script><style>body { display: none }</style><image href="never-loaded.png"/>
  <a href="javascript:alert(3)"><rect width="200" height="40" fill="teal"/></a>
  <text x="10" y="25" fill="white">${JSON.stringify(view).length} characters</text></svg>`;

function position(ply, players) {
  const seats = [...Array(players).keys()];
  const views = seats.map((seat) => VIEWS[(ply + seat) % VIEWS.length]);
  const rest =
    ply < Math.max(players, VIEWS.length + 1)
      ? { to_move: ply % players, legal: [`${ply} ${markup}`.padEnd(255, "w")] }
      : { scores: seats.map((seat) => 1 / 3 - seat / 4) };
  return `{"views":[${views}],${JSON.stringify({ state: [ply, players], secret: ply % 2 === 1, ...rest }).slice(1)}`;
}

const description = { name: markup, min_players: 2, max_players: 16, hidden: true, roles: Array(16).fill(markup), can: draws ? ["draw"] : [] };
const answers = {
  describe: () => JSON.stringify(description),
  new: ({ players }) => position(0, players),
  play: ({ state: [ply, players] }) => position(ply + 1, players),
  draw: ({ view }) => JSON.stringify({ svg: picture(view), text: markup }),
};
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(answers[request.type](request));
}
