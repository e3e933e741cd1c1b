// The browser's half of ui/tab_sync.py, which describes the packets. It holds the visitor's work, and hands it to
// each new session on the server.
import { fromBase64, toBase64 } from "./base64.js";
import { tabStorage } from "./tab_storage.js";

const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(2)), (number) => number.toString(36)).join("");
// A folder arrives as a file that cannot be read.
const isReadable = (file) => file.stream().getReader().read().then(() => true, () => false);

class TabSync {
  blobs = new Map(); // by id, every file that this page has had in hand
  tried = new Set(); // the ids of those that have been offered to the storage
  deliveries = []; // each is some files and the message that follows them
  typedIn = new WeakSet();
  storing = Promise.resolve();

  constructor(embedded) {
    this.embedded = embedded;
    if (embedded) tabStorage.turnOff();
    tabStorage.forgetWhenClosed();
    this.copy = tabStorage.copy();
    document.addEventListener("change", ({ target }) => target.dataset?.list && this.choose(target));
    document.addEventListener("input", ({ target }) => this.typedIn.add(target));
    window.addEventListener("pagehide", () => this.copy && tabStorage.keepCopy(this.latest()));
    // Back can revive this page from memory, after a later one in this tab has changed the work or cleared it.
    window.addEventListener("pageshow", ({ persisted }) => {
      const stored = persisted && tabStorage.copy();
      if (!stored || JSON.stringify(stored) === JSON.stringify(this.copy)) return;
      this.copy = null;
      this.restoring = true;
      location.reload();
    });
  }

  update(data, report) {
    Object.assign(this, { report, cookie: data.cookie, packetBytes: data.packet_bytes });
    if (data.session !== this.session) this.meet(data);
    if (this.packet?.number <= data.packets) this.acknowledged(data.refused);
    const handed = Object.entries(data.files).filter(([id]) => !this.blobs.has(id));
    for (const [id, text] of handed) this.blobs.set(id, new Blob([fromBase64(text)]));
    if (handed.length) this.deliveries.push({ ids: [], message: { holds: handed.map(([id]) => id) } });
    this.keep(data);
    this.post();
  }

  // A new session knows nothing, so whatever was on its way is sent again, after the work itself.
  meet({ session, waiting }) {
    Object.assign(this, { session, sent: 0, acknowledgedUpTo: 0, packet: null, order: -Infinity, offset: 0 });
    this.deliveries = this.deliveries.filter(({ message }) => message.add);
    const restore = this.copy && this.latest();
    this.restoring = Boolean(restore || waiting);
    if (this.restoring) this.deliveries.unshift({ ids: restore?.files.map(({ id }) => id) ?? [], message: { restore } });
  }

  // The server's last copy, with what it has yet to hear of: a step, or text that is still being typed.
  latest() {
    const { values } = this.copy.choices;
    window.dispatchEvent(new CustomEvent("explorer-collect", { detail: values }));
    for (const [key, name] of Object.entries(window.explorerBoxes ?? {})) {
      const box = document.querySelector(`.st-key-${key.replace(/[^\w-]/g, "-")} :is(input, textarea)`);
      if (box && this.typedIn.has(box)) values[name] = box.value;
    }
    return this.copy;
  }

  keep({ session, packets, order, copy }) {
    if (session !== this.session || this.restoring || packets < this.acknowledgedUpTo || order < this.order) return;
    Object.assign(this, { order, copy });
    const listed = copy.files.map(({ id }) => id);
    const needed = new Set([...listed, ...this.deliveries.flatMap(({ ids }) => ids)]);
    for (const id of [...this.blobs.keys(), ...tabStorage.ids()].filter((id) => !needed.has(id))) {
      this.blobs.delete(id);
      tabStorage.dropFile(id);
      this.tried.clear(); // there may be room now
    }
    const kept = tabStorage.keepCopy(copy);
    if (this.cookie && (listed.length || Object.keys(copy.choices.values).length)) document.cookie = `${this.cookie}=1; path=/; SameSite=Lax`;
    if (!this.embedded) this.storing = this.storing.then(() => this.keepFiles(kept));
  }

  async keepFiles(copyIsKept) {
    for (const { id } of this.copy.files) {
      if (!this.blobs.has(id) || this.tried.has(id) || tabStorage.ids().includes(id)) continue;
      this.tried.add(id);
      await tabStorage.keepFile(id, this.blobs.get(id));
      if (!this.blobs.has(id)) tabStorage.dropFile(id); // it was removed meanwhile
    }
    const stored = tabStorage.ids();
    const unkept = this.copy.files.filter(({ id }) => this.tried.has(id) && !stored.includes(id));
    for (const status of this.deliveries.length ? [] : document.querySelectorAll("[data-status]")) {
      const names = unkept.filter(({ list }) => status.dataset.status.split(" ").includes(list)).map(({ name }) => name);
      status.textContent = names.length ? `This browser has no room for ${names.join(", ")}. After a reload, choose it again.` : "";
    }
    if (copyIsKept) this.dropLinkFromAddress();
  }

  // The link has been opened, and a reload should now return to where the visitor has got to since.
  dropLinkFromAddress() {
    const address = new URL(location.href);
    if (!address.searchParams.has("v") && !address.searchParams.has("s")) return;
    address.searchParams.delete("v");
    address.searchParams.delete("s");
    history.replaceState(history.state, "", address);
  }

  async choose(input) {
    const { list, largest, largestFile, unsent } = input.dataset;
    const chosen = Array.from(input.files, (file) => ({ id: newId(), name: file.name, size: file.size, file }));
    input.value = ""; // so that the same file can be chosen again
    if (!chosen.length) return;
    for (const each of unsent ? chosen : []) {
      if (new RegExp(unsent).test(each.name) || !(await isReadable(each.file))) Object.assign(each, { size: 0, file: null });
    }
    const fits = chosen.reduce((total, { size }) => total + size, 0) <= Number(largest);
    // A session file may be larger than any other, since it holds a corpus and tokenizers.
    const sent = chosen.filter(({ name, size, file }) => file && fits && (size <= Number(largestFile) || /\.json[^.]*\.gz$/.test(name)));
    this.say(list, "Reading…");
    try {
      // A copy, since a file that is edited or moved later can no longer be read.
      const contents = await Promise.all(sent.map(({ file }) => file.arrayBuffer()));
      contents.forEach((content, index) => this.blobs.set(sent[index].id, new Blob([content])));
    } catch {
      return this.say(list, "That cannot be read. Choose a file, and not a folder.");
    }
    const files = chosen.map(({ id, name, size }) => ({ id, name, size }));
    this.deliveries.push({ ids: files.map(({ id }) => id), message: { add: { list, files } } });
    this.post();
  }

  say(list, text) {
    document.querySelectorAll(`[data-status~="${list}"]`).forEach((status) => (status.textContent = text));
  }

  // If the server has no room for the files, the rest of them is skipped.
  acknowledged(refused) {
    const { number, isLast, end, total } = this.packet;
    Object.assign(this, { packet: null, acknowledgedUpTo: number, offset: isLast ? 0 : refused ? total : end });
    if (!isLast) return;
    const { message } = this.deliveries.shift();
    if ("restore" in message) this.restoring = false;
    if (message.add) this.say(message.add.list, "");
    // Otherwise the packet would travel with every later rerun.
    if (!this.deliveries.length && (end || message.restore)) this.report("packet", null);
  }

  async post() {
    if (this.packet || !this.deliveries.length) return;
    const [{ ids, message }] = this.deliveries;
    const packet = (this.packet = {});
    const [start, end, parts] = [this.offset, this.offset + this.packetBytes, {}];
    let total = 0;
    for (const id of ids) {
      if (!this.blobs.has(id) && tabStorage.ids().includes(id)) {
        await tabStorage.file(id).then((blob) => this.blobs.set(id, blob), () => tabStorage.dropFile(id));
      }
      const blob = this.blobs.get(id);
      if (!blob) continue;
      if (total <= end && total + blob.size >= start) parts[id] = await toBase64(blob.slice(Math.max(start - total, 0), end - total));
      total += blob.size;
    }
    if (this.packet !== packet) return; // a new session began meanwhile
    Object.assign(packet, { number: (this.sent += 1), isLast: total <= end, end: Math.min(end, total), total });
    if (message.add) this.say(message.add.list, packet.isLast ? "Reading…" : `Sending… ${Math.round((100 * start) / total)}%`);
    this.report("packet", { session: this.session, number: packet.number, parts, total, ...(packet.isLast ? message : {}) });
  }
}

export default ({ data, setStateValue }) => {
  window.explorerTabSync ??= new TabSync(data.embedded);
  window.explorerTabSync.update(data, setStateValue);
};
