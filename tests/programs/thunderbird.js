// What a person does in Thunderbird, run in its main window by Marionette.
const { MailServices } = ChromeUtils.importESModule("resource:///modules/MailServices.sys.mjs");
const main = Services.wm.getMostRecentWindow("mail:3pane");
const account = MailServices.accounts.getAccount("account1");
const composer = () => Services.wm.getMostRecentWindow("msgcompose");
const pane = () => main.document.getElementById("tabmail").currentAbout3Pane;
const letter = () => pane().messageBrowser.contentWindow.getMessagePaneBrowser().contentDocument;

async function until(look, what) {
  for (let tries = 0; tries < 600; tries++) {
    const found = look();
    if (found) return found;
    await new Promise(done => main.setTimeout(done, 100));
  }
  const windows = [...Services.wm.getEnumerator(null)].map(one => one.document.title);
  throw new Error(`waited in vain for ${what}, with these windows: ${windows}`);
}

const ready = () => until(() => composer()?.composeEditorReady && composer(), "the composer");

const steps = {
  async choose(password, identity) {
    account.incomingServer.password = password;
    Object.assign(account.defaultIdentity, identity);
  },

  async show(uid) {
    await until(() => pane()?.displayFolder && pane().document.readyState === "complete", "the window");
    const inbox = account.incomingServer.rootFolder.getFolderWithFlags(Ci.nsMsgFolderFlags.Inbox);
    pane().displayFolder(inbox);
    const head = await until(() => {
      if (!inbox.server.serverBusy) inbox.getNewMessages(null, null);
      return [...inbox.messages].find(one => one.messageKey === uid);
    }, "the mail");
    pane().selectMessage(head);
    await until(() => new RegExp(`[>=]${uid}\\b`).test(decodeURIComponent(letter().URL))
      && letter().readyState === "complete" && letter().querySelector(".ld-letter"), "the letter");
    return [letter().body.innerText, [...letter().images].map(image => image.naturalWidth)];
  },

  async tap(label) {
    [...letter().links].find(link => link.textContent.includes(label)).click();
    await ready();
  },

  async reply() {
    main.goDoCommand("cmd_reply");
    await ready();
  },

  async openDraft(path) {
    const file = Cc["@mozilla.org/file/local;1"].createInstance(Ci.nsIFile);
    file.initWithPath(path);
    const { MailUtils } = ChromeUtils.importESModule("resource:///modules/MailUtils.sys.mjs");
    MailUtils.openEMLFile(main, file, Services.io.newFileURI(file));
    await ready();
  },

  async type(text) {
    const editor = composer().GetCurrentEditor();
    for (const [number, line] of text.split("\n").entries()) {
      if (number) editor.insertLineBreak();
      editor.insertText(line);
    }
  },

  async send() {
    // Sending may open a dialogue, which would never return to us.
    composer().setTimeout(() => composer().goDoCommand("cmd_sendNow"));
    await until(() => !composer(), "the mail to be sent");
  },
};

const [step, values, done] = arguments;
steps[step](...values).then(result => done({ result }), error => done({ error: `${error}` }));
