// Drives Firefox as it is shipped, over WebDriver BiDi. Playwright needs a build of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";
import { findProgram, folder } from "./harness.js";

function writeProfile() {
  const preferences = {
    "browser.download.dir": folder,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": false,
    "browser.download.viewableInternally.enabledTypes": "",
    "network.dns.disabled": true,
  };
  const lines = Object.entries(preferences).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  const profile = join(folder, "firefox");
  mkdirSync(profile);
  writeFileSync(join(profile, "user.js"), lines.join(""));
  return profile;
}

async function connect(child) {
  for await (const line of createInterface({ input: child.stderr })) {
    const [address] = line.match(/ws:\S+/) ?? [];
    if (!address) continue;
    const socket = new WebSocket(`${address}/session`);
    await once(socket, "open");
    child.stderr.resume();
    return socket;
  }
  throw new Error("Firefox ended before it could be driven");
}

/** Returns a function that sends a command and waits for its result. */
function commander(socket, onEvent) {
  const waiting = [];
  socket.on("message", (text) => {
    const message = JSON.parse(text);
    if (message.type === "event") onEvent(message.params);
    else if (message.type === "error") waiting[message.id].reject(new Error(message.message));
    else waiting[message.id].resolve(message.result);
  });
  return (method, params = {}) =>
    new Promise((resolve, reject) => {
      const id = waiting.push({ resolve, reject }) - 1;
      socket.send(JSON.stringify({ id, method, params }));
    });
}

/** Its downloads go into the tests' folder. */
export async function launchFirefox() {
  const program = process.env.FIREFOX ?? findProgram("firefox-esr", "firefox");
  const words = [
    "--headless",
    "--no-remote",
    "--remote-debugging-port=0",
    "--profile",
    writeProfile(),
  ];
  const child = spawn(program, words, { stdio: ["ignore", "ignore", "pipe"] });
  const logged = [];
  const send = commander(await connect(child), ({ text }) => logged.push(text));
  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded"] });
  const { context } = await send("browsingContext.create", { type: "tab" });
  const act = (source) => send("input.performActions", { context, actions: [source] });

  /** Runs a function in the page. Its argument and result must be JSON. */
  const evaluate = async (action, argument = null) => {
    const expression = `JSON.stringify((${action})(${JSON.stringify(argument)}) ?? null)`;
    const reply = await send("script.evaluate", {
      expression,
      target: { context },
      awaitPromise: false,
    });
    if (reply.exceptionDetails) throw new Error(reply.exceptionDetails.text);
    return JSON.parse(reply.result.value);
  };
  const centreOf = (selector) => {
    const node = document.querySelector(selector);
    node.scrollIntoView({ block: "center" });
    const { x, y, width, height } = node.getBoundingClientRect();
    return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
  };
  return {
    logged,
    evaluate,
    open: (url) => send("browsingContext.navigate", { context, url, wait: "complete" }),
    click: async (selector) => {
      const move = { type: "pointerMove", ...(await evaluate(centreOf, selector)) };
      const presses = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
      await act({ type: "pointer", id: "mouse", actions: [move, ...presses] });
    },
    chord: (...keys) => {
      const actions = ["keyDown", "keyUp"].flatMap((type) =>
        keys.map((value) => ({ type, value })),
      );
      return act({ type: "key", id: "keyboard", actions });
    },
    close: () => Promise.all([once(child, "exit"), send("browser.close")]),
  };
}
