// A manifest alone can only name an adapter that lies inside the extension.
const vscode = require('vscode');

exports.activate = context => {
    context.subscriptions.push(vscode.debug.registerDebugAdapterDescriptorFactory('shaderbreak', {
        createDebugAdapterDescriptor: session => new vscode.DebugAdapterExecutable(
            vscode.workspace.getConfiguration('shaderbreak').get('path'), ['dap'],
            {cwd: session.workspaceFolder?.uri.fsPath}),
    }));
};
