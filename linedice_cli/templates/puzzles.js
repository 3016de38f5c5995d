const byId = id => document.getElementById(id);
const { die, faces, pool, puzzles } = JSON.parse(byId("data").textContent);
const SOLVED = "linedice-solved-puzzles", PLACE = "linedice-puzzle-place";
const DOUBLE_TAP_MILLISECONDS = 600, FINGER_PIXELS = 16;
const solved = new Set(solvedBefore());

// All that is on the screen follows from the place, so a reload shows the same.
//   key, level: the puzzle, and the level that is offered
//   step:  how many right moves have been made
//   line, slide: the move whose line is shown, or "shown" for the solution, and how far
//   hints: how many were asked for; isRetry: whether the step has been seen before
let place, lastTap;

// A browser may keep no storage for a page that is a file. The page works without.
function stored(name) {
  try { return JSON.parse(localStorage.getItem(name)); } catch { return null; }
}

function store(name, value) {
  try { localStorage.setItem(name, JSON.stringify(value)); } catch {}
}

function solvedBefore() {
  return [stored(SOLVED) ?? []].flat();
}

const offered = (level = place.level) => puzzles.filter(one => !level || one.level === level);
const puzzleAt = ({ key }) => puzzles.find(one => one.key === key);
const stepAt = at => puzzleAt(at)?.steps[at.step];
const firstOpen = among => among.find(one => !solved.has(one.key)) ?? among[0];

function lineAt(at) {
  const { shown, moves } = stepAt(at);
  return at.line === "shown" ? shown : moves.find(one => one.move === at.line);
}

function following() {
  const among = offered(), at = among.indexOf(puzzleAt(place));
  return [...among.slice(at + 1), ...among.slice(0, at)].find(one => !solved.has(one.key));
}

function made(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function drawn(tag, attributes) {
  const element = document.createElementNS(byId("table").namespaceURI, tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

function pictureOf(stamp, label) {
  const meaning = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
  const viewBox = [-die / 2, -die / 2, die, die].join(" ");
  const picture = drawn("svg", { class: "die", viewBox, ...meaning });
  picture.append(drawn("use", { href: "#s" + stamp }));
  return picture;
}

// If `isAnswer`, the solver's own die is new too, and the other waits a moment for it to be seen.
function showSlide(slide, mood, words, isAnswer) {
  const [said, box, hands, newest, ...stamps] = slide.map(number => pool[number]);
  const uses = stamps.map(([stamp, x, y]) =>
    drawn("use", { href: "#s" + stamp, x: x * die, y: y * die }));
  const isNew = newest && !words;
  if (isNew) {
    const kind = isAnswer && !newest.isMine ? "answer" : "new";
    for (const use of uses.slice(newest.at, newest.until)) use.setAttribute("class", kind);
  }
  byId("table").setAttribute("viewBox", box);
  byId("table").replaceChildren(...uses);
  byId("hands").replaceChildren(...hands.map(([token, name, held]) => {
    const dice = held.split(" ").filter(Boolean).map(face => pictureOf(...faces[face]));
    const row = made("p", pictureOf(token), made("b", name), made("span", ...dice));
    row.className = "hand";
    return row;
  }));
  const picture = isNew ? [pictureOf(newest.stamp, faces[newest.face][1])] : [];
  byId("said").replaceChildren(made("span", words || said), ...picture);
  byId("said").className = mood;
}

function showButtons(first, ...others) {
  for (const button of document.querySelectorAll(".row button")) {
    button.hidden = ![first, ...others].includes(button.id);
    button.classList.toggle("first", button.id === first);
  }
}

function showQuestion({ asking, moves, right, hints }) {
  const hint = pool[hints[place.hints - 1]], isGivenAway = place.hints >= hints.length;
  const prompt = place.step && place.isRetry ? byId("choices").dataset.prompt : "";
  const mood = hint ? "hint" : place.step && !prompt ? "on" : "";
  showSlide(asking, mood, hint ?? prompt, true);
  byId("moves").replaceChildren(...moves.map(({ move, words, letters, stamp }) => {
    const label = made("span", pool[words], " ", made("small", pool[letters]));
    const button = made("button", pictureOf(stamp), label);
    button.dataset.move = move;
    button.classList.toggle("first", isGivenAway && move === right);
    return button;
  }));
  byId("why").textContent = pool[puzzleAt(place).source];
  showButtons(null, "show", isGivenAway ? null : place.hints ? "last-hint" : "hint");
}

function showLine({ leads, slides, why }) {
  const isLast = place.slide === slides.length - 1;
  const isAnswer = leads !== "shown" && !place.slide;
  showSlide(slides[place.slide], leads, "", isAnswer);
  byId("moves").replaceChildren();
  byId("why").textContent = isLast ? pool[why] ?? "" : "";
  const next = following() && "next";
  const leaving = { back: ["again"], shown: ["myself", isLast && next], solved: [next] }[leads];
  showButtons(...isLast ? leaving : ["more", ...leaving]);
}

function showList() {
  const among = offered(), current = puzzleAt(place);
  byId("number").replaceChildren(...among.map(one =>
    new Option(pool[one.title] + (solved.has(one.key) ? " \u2713" : ""), one.number)));
  byId("number").value = current.number;
  byId("back").disabled = current === among[0];
  byId("forward").disabled = current === among[among.length - 1];
  byId("level").value = place.level || "";
  for (const part of document.querySelectorAll("[data-level]")) {
    part.hidden = Boolean(place.level) && Number(part.dataset.level) !== place.level;
  }
}

function go(changes) {
  place = { ...place, ...changes };
  store(PLACE, place);
  // Safari refuses this after a hundred calls in ten seconds.
  try { history.replaceState(place, "", "#" + puzzleAt(place).number); } catch {}
  showList();
  if (place.line) showLine(lineAt(place));
  else showQuestion(stepAt(place));
}

function begin(puzzle, level = place.level) {
  go({ key: puzzle.key, level, step: 0, line: null, slide: 0, hints: 0, isRetry: false });
}

function lay(line) {
  const { leads } = lineAt({ ...place, line });
  if (leads === "on") return go({ step: place.step + 1, hints: 0, isRetry: false });
  if (leads === "solved" && !solved.has(place.key)) {
    solved.add(place.key);
    store(SOLVED, [...solvedBefore(), place.key]);
  }
  go({ line, slide: 0 });
}

const hint = () => go({ hints: place.hints + 1 });
const retry = () => go({ line: null, hints: 0, isRetry: true });
const actions = {
  hint,
  "last-hint": hint,
  show: () => go({ line: "shown", slide: 0 }),
  again: retry,
  myself: retry,
  more: () => go({ slide: place.slide + 1 }),
  next: () => begin(following()),
};

// The second tap of a double tap meets whichever button has come to lie under the finger.
function isSecondTap(event, { left, top, right, bottom }) {
  if (!lastTap || event.timeStamp - lastTap.time > DOUBLE_TAP_MILLISECONDS) return false;
  const { x, y } = lastTap;
  return Math.max(left - x, x - right, top - y, y - bottom) < FINGER_PIXELS;
}

byId("choices").onclick = event => {
  const button = event.target.closest("button"), box = button?.getBoundingClientRect();
  if (!button || isSecondTap(event, box)) return;
  const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  lastTap = { time: event.timeStamp, ...event.detail ? { x: event.x, y: event.y } : middle };
  if (button.dataset.move) lay(button.dataset.move);
  else actions[button.id]();
  byId("said").focus({ preventScroll: true });
};

// What was stored may be from another page of puzzles.
function isOnThisPage(at) {
  if (!at || !stepAt(at) || !offered(at.level ?? 0).includes(puzzleAt(at))) return false;
  return !at.line || Boolean(lineAt(at)?.slides?.[at.slide]);
}

function resume() {
  const linked = puzzles.find(one => "#" + one.number === location.hash);
  const last = [history.state, stored(PLACE)]
    .find(at => isOnThisPage(at) && (!linked || at.key === linked.key));
  if (last) go(last);
  else begin(linked ?? firstOpen(puzzles), 0);
}

const neighbour = by => offered()[offered().indexOf(puzzleAt(place)) + by];
byId("back").onclick = () => begin(neighbour(-1));
byId("forward").onclick = () => begin(neighbour(1));
byId("number").onchange = ({ target }) => begin(offered()[target.selectedIndex]);
byId("level").onchange = ({ target }) => {
  const level = Number(target.value);
  begin(firstOpen(offered(level)), level);
};
byId("print").onclick = () => print();
onhashchange = resume;
byId("level").hidden = byId("level").length < 3;
byId("player").hidden = false;
document.body.className = "playing";
resume();
