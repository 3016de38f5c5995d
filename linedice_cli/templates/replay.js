// The sizes of a die are pixels for each unit of the pictures, in which a die has a hundred.
const SMALLEST_DIE = 0.28, LARGEST_DIE = 0.8;
const LEAST_STAGE_PIXELS = 290, MOST_STAGE_PIXELS = 640, GLIDE_MILLISECONDS = 200;
const nav = document.querySelector("nav");
const byId = id => document.getElementById(id);
const [stage, slider, zoom, count] = ["stage", "step", "zoom", "count"].map(byId);
const steps = [...document.querySelectorAll("section")];
const hands = [...document.querySelectorAll(".hands")];
const numbers = text => text.split(" ").map(Number);
const clamp = (low, value, high) => Math.max(low, Math.min(high, value));
let showsAll = false, frame, gliding;

// The picture, the text and the buttons share one screen, and so do the names if they leave room.
function fitStage() {
  const others = stage.offsetTop + nav.offsetHeight + 2;
  for (const screen of ["100vh", "100svh"]) {
    const height = `${screen} - ${others}px`;
    stage.style.height = `clamp(${LEAST_STAGE_PIXELS}px, ${height}, ${MOST_STAGE_PIXELS}px)`;
  }
}

// All the dice so far, as long as they stay large enough. After that the view follows the head.
function frameOf(picture) {
  const { width, height } = picture.getBoundingClientRect();
  const box = numbers(picture.dataset.box), head = numbers(picture.dataset.head);
  const fitting = Math.min(width / box[2], height / box[3], LARGEST_DIE);
  const scale = showsAll ? fitting : Math.max(fitting, SMALLEST_DIE);
  const size = [width / scale, height / scale];
  const corner = size.map((side, axis) => {
    const start = box[axis], spare = box[axis + 2] - side;
    return spare < 0 ? start + spare / 2 : clamp(start, head[axis] - side / 2, start + spare);
  });
  zoom.hidden = fitting >= SMALLEST_DIE;
  zoom.textContent = showsAll ? "+" : "\u2212";
  return [...corner, ...size];
}

// A frame that glides lets the eye keep its place on the table.
function showIn(picture, wanted, glides) {
  const from = frame, start = performance.now();
  const draw = share => {
    frame = share < 1 ? from.map((one, at) => one + (wanted[at] - one) * share) : wanted;
    picture.setAttribute("viewBox", frame.join(" "));
    if (share < 1) {
      gliding = requestAnimationFrame(() => draw((performance.now() - start) / GLIDE_MILLISECONDS));
    }
  };
  cancelAnimationFrame(gliding);
  draw(glides && from && !matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 1);
}

function go(wanted, glides) {
  const last = steps.length - 1, step = clamp(0, wanted, last), first = Number(count.dataset.first);
  for (const parts of [steps, hands]) parts.forEach((part, at) => { part.hidden = at !== step; });
  slider.value = step;
  count.textContent = `${first + step} / ${first + last}`;
  for (const name in moves) byId(name).disabled = step === (moves[name] < 0 ? 0 : last);
  const picture = steps[step].querySelector(".table");
  if (picture) showIn(picture, frameOf(picture), glides);
}

const moves = { first: -Infinity, back: -1, forward: 1, last: Infinity };
const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" };
const move = by => go(Number(slider.value) + by, Math.abs(by) === 1);
for (const name in moves) byId(name).onclick = () => move(moves[name]);
slider.oninput = () => move(0);
zoom.onclick = () => { showsAll = !showsAll; move(0); };
onresize = () => { fitStage(); move(0); };
document.addEventListener("keydown", event => {
  if (keys[event.key] && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    move(moves[keys[event.key]]);
  }
});
document.body.className = "stepping";
nav.hidden = false;
byId("keys").hidden = !matchMedia("(hover: hover)").matches;
fitStage();
go(Number(slider.getAttribute("value")));
