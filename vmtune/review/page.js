// The server holds all the state. The page draws what it is sent, and names the turn that each reply is for.

const WORDING = {
  same: ["Are these two the same object?", "Follow the yellow box in each clip."],
  real: ["Is this a real object of the kind that you want?", "Say no to posters, reflections, parts and other kinds."],
  count: ["Click the objects that have no box.", "To strike out a box that is on nothing, click its middle."],
};
const KEYS = { y: "yes", n: "no", u: "unsure", z: "undo", Enter: "done", "+": "more", "=": "more", "-": "fewer" };
const [OWN, OTHER, STRUCK, GROUND] = ["#ffd21f", "#35d0ff", "#ff5a4d", "#39404b"];
const [STEP_MILLISECONDS, PAUSE_STEPS, CLIP_PIXELS, FRAME_PIXELS] = [120, 6, 600, 1600];

const element = (id) => document.getElementById(id);
const pictures = new Map();
let state = null;
let isBusy = false;
let stopClips = () => {};

function picture(address) {
  if (!pictures.has(address)) pictures.set(address, Object.assign(new Image(), { src: address }));
  if (pictures.size > 24) pictures.delete(pictures.keys().next().value);
  return pictures.get(address);
}

function tell(problem) {
  element("problem").textContent = problem ?? "";
  element("problem").hidden = !problem;
}

async function send(action, value) {
  if (isBusy) return;
  isBusy = true;
  const body = JSON.stringify({ turn: state?.turn, value });
  const options = action === "state" ? {} : { method: "POST", headers: { "Content-Type": "application/json" }, body };
  try {
    const reply = await (await fetch(action, options)).json();
    if ("turn" in reply && reply.turn !== state?.turn) show(reply);
    tell(reply.problem);
  } catch {
    tell("vmtune has stopped. Earlier answers are saved: run vmtune review again, and open its new address.");
  } finally {
    isBusy = false;
  }
}

function show(next) {
  state = next;
  const { question } = state;
  const [title, hint] = question ? WORDING[question.kind] : ["Nothing is left to ask.", "You can close this page."];
  element("camera").textContent = question ? `${question.camera} ·` : "";
  element("answered").textContent = `${state.answered} answered`;
  element("question").textContent = title;
  element("hint").textContent = question?.is_contradicted ? "Earlier answers disagree about this, so look again." : hint;
  element("counter").hidden = question?.kind !== "count";
  element("yes").hidden = element("no").hidden = !question || question.kind === "count";
  element("unsure").hidden = !question;
  element("undo").disabled = !state.answered;
  document.activeElement.blur();
  showViews(question);
  document.body.dataset.turn = state.turn;
  lookAhead(state.turn).catch(() => {}); // the next reply reports a server that has stopped
}

async function lookAhead(turn) {
  const cameras = await (await fetch("estimates")).json();
  if (turn !== state.turn) return;
  showEstimates(cameras);
  // One picture at a time, and those on show first, since decoding may take all the cores.
  const onShow = state.question?.views.map((view) => view.picture).filter(Boolean) ?? [];
  for (const address of [...onShow, ...(await (await fetch("upcoming")).json())]) {
    if (turn === state.turn) await picture(address).decode();
  }
}

function showViews(question) {
  const isCount = question?.kind === "count";
  const players = (question?.views ?? []).map((view) => new Player(view, isCount));
  element("views").className = question?.kind ?? "";
  element("views").replaceChildren(...players.map((player) => player.figure));
  if (isCount) element("count").value = question.views[0].frames[0].others.length;
  let step = 0;
  stopClips();
  const timer = setInterval(() => {
    step += 1;
    players.forEach((player) => player.draw(step));
  }, STEP_MILLISECONDS);
  stopClips = () => clearInterval(timer);
  players.forEach((player) => player.draw(0));
}

class Player {
  struck = new Set();
  clicked = [];

  constructor(view, isCount) {
    Object.assign(this, { view, isCount, figure: element("view").content.firstElementChild.cloneNode(true) });
    const [, , width, height] = view.region;
    const minutes = Math.floor(view.seconds / 60);
    const seconds = (view.seconds % 60).toFixed(1).padStart(4, "0");
    this.figure.querySelector("figcaption").textContent = `${minutes}:${seconds}, frame ${view.frame}`;
    this.canvas = this.figure.querySelector("canvas");
    this.scale = (isCount ? FRAME_PIXELS : CLIP_PIXELS) / Math.max(width, height);
    Object.assign(this.canvas, { width: width * this.scale, height: height * this.scale });
    this.image = view.picture && picture(view.picture);
    this.image?.decode().then(() => this.draw(0), () => tell("The footage could not be read here."));
    if (isCount) this.canvas.addEventListener("click", (event) => this.click(event));
  }

  // The loop rests on the frame in question.
  draw(step) {
    const { frames, asked, region } = this.view;
    const place = (asked + Math.max((step % (frames.length + PAUSE_STEPS)) - PAUSE_STEPS, 0)) % frames.length;
    const { width, height } = this.canvas;
    const pen = this.canvas.getContext("2d");
    const hasImage = this.image?.complete && this.image.naturalWidth > 0;
    pen.resetTransform();
    pen.fillStyle = GROUND;
    pen.fillRect(0, 0, width, height);
    if (hasImage) {
      const part = this.image.naturalWidth / frames.length;
      pen.drawImage(this.image, place * part, 0, part, this.image.naturalHeight, 0, 0, width, height);
    }
    pen.setTransform(this.scale, 0, 0, this.scale, -region[0] * this.scale, -region[1] * this.scale);
    const pixel = width / this.scale / (this.canvas.clientWidth || width);
    const outline = (box, colour, thickness) => {
      Object.assign(pen, { strokeStyle: "#000a", lineWidth: (thickness + 2) * pixel }).strokeRect(...box);
      Object.assign(pen, { strokeStyle: colour, lineWidth: thickness * pixel }).strokeRect(...box);
    };
    if (this.isCount || !hasImage) {
      frames[place].others.forEach((box, index) => outline(box, this.struck.has(index) ? STRUCK : OTHER, 1.5));
    }
    for (const [x, y, across, down] of [...this.struck].map((index) => frames[place].others[index])) {
      pen.strokeStyle = STRUCK;
      pen.stroke(new Path2D(`M${x},${y}l${across},${down}m0,${-down}l${-across},${down}`));
    }
    if (frames[place].own) outline(frames[place].own, OWN, place === asked ? 3 : 2);
    pen.fillStyle = OWN;
    for (const [x, y] of this.clicked) pen.fillRect(x - 5 * pixel, y - 5 * pixel, 10 * pixel, 10 * pixel);
    if (!this.isCount) this.drawPlace(pen);
  }

  // A small map in the corner says where in the image the clip is.
  drawPlace(pen) {
    const { size, region } = this.view;
    const scale = this.canvas.width / 5 / size[0];
    pen.setTransform(scale, 0, 0, scale, 8, 8);
    Object.assign(pen, { fillStyle: "#0009", strokeStyle: OWN, lineWidth: 2 / scale });
    pen.fillRect(0, 0, ...size);
    pen.strokeRect(...region);
  }

  // A click takes back a mark, strikes out a box in whose middle it is, or else marks an object.
  click({ offsetX, offsetY }) {
    const pixel = this.view.region[2] / this.canvas.clientWidth;
    const [x, y] = [offsetX * pixel, offsetY * pixel];
    const mark = this.clicked.findIndex(([across, down]) => Math.hypot(across - x, down - y) < 10 * pixel);
    const box = this.view.frames[0].others.findIndex(
      ([left, top, width, height]) =>
        Math.abs(x - left - width / 2) < Math.max(width / 4, 3 * pixel) &&
        Math.abs(y - top - height / 2) < Math.max(height / 4, 3 * pixel),
    );
    const before = this.clicked.length - this.struck.size;
    if (mark >= 0) this.clicked.splice(mark, 1);
    else if (box < 0) this.clicked.push([x, y]);
    else if (!this.struck.delete(box)) this.struck.add(box);
    addToCount(this.clicked.length - this.struck.size - before);
    this.draw(0);
  }
}

function addToCount(change) {
  element("count").value = Math.max(Number(element("count").value) + change, 0);
}

function showEstimates(cameras) {
  const list = element("estimates");
  cameras.forEach(({ name, answers, now, unaided }, place) => {
    const row = list.children[place] ?? list.appendChild(element("estimate").content.firstElementChild.cloneNode(true));
    const span = (part, low, high) =>
      Object.assign(row.querySelector(part).style, { left: `${low}%`, width: `${high - low}%` });
    row.querySelector(".name").textContent = `${name}, ${answers}\u00a0${answers === 1 ? "answer" : "answers"}`;
    row.querySelector(".figures").textContent = `${now.idf1.toFixed(0)} (${now.low.toFixed(0)} to ${now.high.toFixed(0)})`;
    span(".unaided", unaided.low, unaided.high);
    span(".now", now.low, now.high);
    span(".point", now.idf1, now.idf1);
  });
  element("settled").hidden = !cameras.every((camera) => camera.is_settled);
}

const actions = {
  yes: () => send("answer", 1),
  no: () => send("answer", 0),
  unsure: () => send("answer", null),
  undo: () => send("undo"),
  more: () => addToCount(1),
  fewer: () => addToCount(-1),
  done: () => (element("count").value === "" ? tell("Give a number, or say unsure.") : send("answer", Number(element("count").value))),
};
for (const [id, action] of Object.entries(actions)) element(id).addEventListener("click", action);

addEventListener("keydown", (event) => {
  const button = element(KEYS[event.key] ?? KEYS[event.key.toLowerCase()]);
  const isOnAnother = event.key === "Enter" && event.target.matches("#unsure, #undo");
  if (!button?.checkVisibility() || isOnAnother || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  button.click();
});
document.addEventListener("visibilitychange", () => document.hidden || send("state"));
send("state");
