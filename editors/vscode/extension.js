// Finds and starts `shaderbreak dap`, which does the debugging, and says so when that cannot be done.
const {execFile} = require('node:child_process');
const os = require('node:os');
const vscode = require('vscode');
const {offerColours} = require('./colours');

const TYPE = 'shaderbreak';
const PATIENCE_MS = 10000;

/** @param {string} path */
const withHome = path => path.replace(/^(~|\$\{userHome\})(?=[/\\]|$)/, () => os.homedir());

/** @param {vscode.WorkspaceFolder | undefined} folder */
function commandIn(folder) {
    const command = withHome(vscode.workspace.getConfiguration(TYPE).get('path', '') || TYPE);
    const path = command.replace('${workspaceFolder}', () => folder?.uri.fsPath ?? '.');
    // The editor looks for an adapter's file by its exact name.
    return os.platform() === 'win32' && !/\.exe$/i.test(path) ? `${path}.exe` : path;
}

/**
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @returns {Promise<string | undefined>} why the command is of no use
 */
function troubleWithCommand(folder) {
    const command = commandIn(folder);
    const options = {cwd: folder?.uri.fsPath, timeout: PATIENCE_MS};
    return new Promise(resolve => execFile(command, ['--version'], options, (error, output, errors) => {
        if (error?.code === 'ENOENT')
            resolve(/[/\\]/.test(command) ? `There is no ${command}.` : `${command} is not on the PATH.`);
        else if (error)
            resolve(`${command} cannot be run: ${errors.trim() || error.code || error.signal}.`);
        else
            resolve(output.startsWith(`${TYPE} `) ? undefined : `${command} is another program.`);
    }));
}

/**
 * Nothing waits for the answer, since a notification may never get one.
 * @param {string} message
 * @param {string} button
 * @param {string} command that the button runs
 * @param {...unknown} args
 */
function complain(message, button, command, ...args) {
    vscode.window.showErrorMessage(message, button).then(
        choice => choice && vscode.commands.executeCommand(command, ...args));
}

/** @param {vscode.Uri} log */
const configurationOf = log => ({type: TYPE, request: 'launch', name: 'Shader log', log: log.fsPath});

/** @type {vscode.DebugConfigurationProvider} */
const configurations = {
    resolveDebugConfiguration(folder, configuration) {
        if (configuration.request)
            return configuration;
        // F5 with no launch.json.
        const active = vscode.window.activeTextEditor?.document.uri;
        if (active?.path.endsWith('.jsonl'))
            return configurationOf(active);
        complain(folder ? 'To debug shaders, name your program in launch.json, and press F5 again.'
                        : 'To debug shaders, open your project\'s folder, and press F5 again.',
                 'Open a Log Instead', `${TYPE}.openLog`);
        return folder ? null : undefined; // null has the editor make and open launch.json
    },

    async resolveDebugConfigurationWithSubstitutedVariables(folder, configuration) {
        const trouble = await troubleWithCommand(folder);
        if (trouble) {
            complain(`${trouble} Install shaderbreak, or give its path in the setting ${TYPE}.path.`,
                     'Open Settings', 'workbench.action.openSettings', `${TYPE}.path`);
            return undefined;
        }
        for (const key of ['program', 'cwd', 'sourceRoot', 'log'])
            if (typeof configuration[key] === 'string')
                configuration[key] = withHome(configuration[key]);
        return configuration;
    },
};

/** @param {vscode.Uri} [log] */
async function openLog(log) {
    log ??= (await vscode.window.showOpenDialog({title: 'Open a shaderbreak log'}))?.[0];
    if (log)
        await vscode.debug.startDebugging(
            vscode.workspace.getWorkspaceFolder(log) ?? vscode.workspace.workspaceFolders?.[0],
            configurationOf(log));
}

// The protocol has one request for going back, and the editor's own button steps over calls.
async function stepBackInto() {
    const item = vscode.debug.activeStackItem;
    if (item?.session.type !== TYPE)
        throw new Error('Choose a recording in the Call Stack first.');
    await item.session.customRequest('stepBack', {threadId: item.threadId, granularity: 'instruction'});
}

/** @param {vscode.ExtensionContext} context */
exports.activate = context => {
    context.subscriptions.push(
        vscode.debug.registerDebugConfigurationProvider(TYPE, configurations),
        // A manifest alone can only name an adapter that lies inside the extension.
        vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
            createDebugAdapterDescriptor: ({workspaceFolder}) => new vscode.DebugAdapterExecutable(
                commandIn(workspaceFolder), ['dap'], {cwd: workspaceFolder?.uri.fsPath}),
        }),
        vscode.commands.registerCommand(`${TYPE}.openLog`, openLog),
        vscode.commands.registerCommand(`${TYPE}.stepBackInto`, stepBackInto),
        ...offerColours());
};
