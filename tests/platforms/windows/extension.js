// Which command the VS Code extension starts on Windows. The editor and the system are stand-ins.
const assert = require('node:assert/strict');
const Module = require('node:module');
const os = require('node:os');

let setting, factory;
const ignore = () => {};
const vscode = {
    workspace: {getConfiguration: () => ({get: () => setting})},
    debug: {
        registerDebugConfigurationProvider: ignore,
        registerDebugAdapterDescriptorFactory: (_, given) => factory = given,
    },
    commands: {registerCommand: ignore},
    DebugAdapterExecutable: class {
        constructor(command) {
            this.command = command;
        }
    },
};
const standIns = {vscode, './colours': {offerColours: () => []}};
const load = Module._load;
Module._load = (name, ...rest) => standIns[name] ?? load(name, ...rest);
os.homedir = () => 'C:\\Users\\me';
require('../../../editors/vscode/extension').activate({subscriptions: []});

for (const [platform, path, command] of [
    ['win32', '', 'shaderbreak.exe'],
    ['win32', '~\\bin\\shaderbreak', 'C:\\Users\\me\\bin\\shaderbreak.exe'],
    ['win32', '${workspaceFolder}\\ShaderBreak.EXE', 'c:\\a game\\ShaderBreak.EXE'],
    ['linux', '', 'shaderbreak'],
]) {
    os.platform = () => platform;
    setting = path;
    const workspaceFolder = {uri: {fsPath: 'c:\\a game'}};
    assert.equal(factory.createDebugAdapterDescriptor({workspaceFolder}).command, command);
}
