-- Sets nvim-dap up for shaderbreak. Paste it into init.lua, or load it with dofile().
local dap = require('dap')

dap.adapters.shaderbreak = { type = 'executable', command = 'shaderbreak', args = { 'dap' } }
-- Continuing releases every device, so a second stop must not do it unasked.
dap.defaults.shaderbreak.auto_continue_if_many_stopped = false

local configurations = {
  {
    type = 'shaderbreak',
    request = 'launch',
    name = 'Debug shaders',
    program = function()
      return vim.fn.input('Program: ', vim.fn.getcwd() .. '/', 'file')
    end,
    cwd = '${workspaceFolder}',
  },
  {
    type = 'shaderbreak',
    request = 'attach',
    name = 'Attach to shaders',
    pid = require('dap.utils').pick_process,
  },
}
for _, filetype in ipairs({ 'glsl', 'hlsl', 'shaderslang' }) do
  dap.configurations[filetype] = vim.list_extend(dap.configurations[filetype] or {}, configurations)
end
