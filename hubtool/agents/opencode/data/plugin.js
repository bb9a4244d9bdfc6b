// Written by `hubtool init`, which replaces it; `hubtool uninstall` removes it. It only starts hubtool.
import { execFile } from "node:child_process";
import { resolve } from "node:path";

const COMMANDS = {};

// hubtool's answer to one event. Whatever goes wrong, it is empty.
function ask(event, payload) {
  return new Promise((done) => {
    const [program, ...words] = COMMANDS[event];
    const child = execFile(program, words, { timeout: 10000, windowsHide: true }, (_, output) => done(output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

export const Hubtool = async ({ directory }) => {
  const briefs = new Map();
  const parents = new Map(); // of subagents' sessions
  const who = (id) => ({ cwd: directory, session_id: parents.get(id) ?? id, agent_id: parents.has(id) ? id : "" });
  const start = (id, source) => {
    const event = parents.has(id) ? "session.created" : "experimental.chat.system.transform";
    return briefs.set(id, ask(event, { ...who(id), source })).get(id);
  };
  const brief = (id) => briefs.get(id) ?? start(id, "startup");
  const call = ({ sessionID, tool }, args) => ({
    ...who(sessionID),
    cwd: resolve(directory ?? "", String(args?.workdir ?? "")),
    tool_name: tool,
    tool_input: args,
  });

  return {
    event: async ({ event }) => {
      const { info, sessionID } = event.properties ?? {};
      if (event.type === "session.created" && info?.parentID) parents.set(info.id, info.parentID);
      if (event.type === "session.compacted") start(sessionID, "compact");
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const { notes } = sessionID ? await brief(sessionID) : {};
      if (notes) system[0] = `${system[0] ?? ""}\n\n${notes}`; // some providers refuse a second block
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length || parents.has(sessionID)) return;
      await brief(sessionID);
      const prompt = typed.map((part) => part.text).join("\n");
      const { notes } = await ask("chat.message", { ...who(sessionID), prompt });
      const { id, messageID } = typed.at(-1);
      if (notes) parts.push({ id: `${id}h`, sessionID, messageID, type: "text", synthetic: true, text: notes });
    },
    "tool.execute.before": async (input, { args }) => {
      const { deny } = input.tool === "bash" ? await ask("tool.execute.before", call(input, args)) : {};
      if (deny) throw new Error(deny);
    },
    "tool.execute.after": async (input, result) => {
      if (input.tool !== "bash") return;
      const outcome = { tool_response: result.output, exit: result.metadata?.exit };
      const { notes } = await ask("tool.execute.after", { ...call(input, input.args), ...outcome });
      if (notes) result.output += `\n\n${notes}`;
    },
  };
};
