--- :RefactorScore's subcommands, and the server's commands that have a dialogue of their own here.
local clean_up = require('refactorscore.clean_up')
local progress = require('refactorscore.progress')
local quickfix = require('refactorscore.quickfix')
local server = require('refactorscore.server')

local M = {}

---@param markdown string
local function show_page(markdown)
  local lines = vim.split(markdown, '\n', { trimempty = true })
  vim.lsp.util.open_floating_preview(lines, 'markdown', { focus_id = 'refactorscore', max_width = 100 })
end

---@param title string
---@param command string
local function slow(title, command)
  return function(client, uri, ...)
    progress.run(client, vim.uri_to_bufnr(uri), title, command, { uri, ... })
  end
end

--- Each takes the client and then the command's arguments.
---@type table<string, fun(client: vim.lsp.Client, uri: string, line: integer, character: integer?)>
local runners = {
  cleanUp = clean_up.planned_by('planCleanUp'),
  llmCleanUp = clean_up.planned_by('planLlmCleanUp'),
  llmReview = slow('The LLM is reviewing', 'llmReview'),
  llmRefactor = slow('The LLM is planning', 'llmRefactor'),
  showSimilar = slow('Searching past refactorings', 'showSimilar'),
  showGrade = function(client, uri, line)
    server.ask(client, 'explainGrade', { uri, line }, function(explanation)
      show_page(explanation.markdown)
    end)
  end,
}

--- For code actions and lenses.
---@type table<string, fun(command: lsp.Command, context: table)>
M.of_server = { ['refactorscore.choose'] = require('refactorscore.choosing').choose }
for name, run in pairs(runners) do
  M.of_server['refactorscore.' .. name] = function(command, context)
    local client = server.client_by_id(context.client_id)
    return client and run(client, unpack(command.arguments))
  end
end

---@param name string
---@param takes_column? boolean
local function at_cursor(name, takes_column)
  return function(client)
    local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
    local arguments = { place.textDocument.uri, place.position.line, takes_column and place.position.character or nil }
    runners[name](client, unpack(arguments))
  end
end

---@param client vim.lsp.Client
---@param options vim.api.keyset.create_user_command.command_args
local function refactor(client, options)
  local params = vim.lsp.util.make_range_params(0, client.offset_encoding) --[[@as lsp.CodeActionParams]]
  if options.range > 0 then
    params.range = { start = { line = options.line1 - 1, character = 0 }, ['end'] = { line = options.line2, character = 0 } }
  end
  params.context = { diagnostics = {}, only = { 'refactor' }, triggerKind = 1 }
  client:request('textDocument/codeAction', params, function(failure, actions, context)
    local reason = failure and failure.message
    for _, action in ipairs(server.value(actions) or {}) do
      local command = action.command and action.command.command
      if command == 'refactorscore.choose' then
        return M.of_server[command](action.command, context)
      elseif command == 'refactorscore.showReason' then
        reason = action.title
      elseif action.disabled and action.kind ~= 'refactor.llm' then
        reason = reason or action.disabled.reason
      end
    end
    server.notify(reason or 'There is no refactoring here. Try a finding, or select some statements.')
  end, 0)
end

---@param client vim.lsp.Client
---@param options vim.api.keyset.create_user_command.command_args
local function explain_rule(client, options)
  local function explain(rule)
    server.ask(client, 'explainRule', { rule }, show_page)
  end
  local own = vim.iter(vim.diagnostic.get(0, { lnum = vim.fn.line('.') - 1 })):find(function(each)
    return each.source == server.NAME and each.code
  end)
  if options.fargs[2] or own then
    return explain(options.fargs[2] or own.code)
  end
  server.ask(client, 'listRules', {}, function(rules)
    local function format_item(rule)
      return rule.title
    end
    vim.ui.select(rules, { prompt = 'Explain a rule', format_item = format_item }, function(rule)
      return rule and explain(rule.id)
    end)
  end)
end

---@type table<string, fun(client: vim.lsp.Client, options: table)>
local subcommands = {
  functions = quickfix.list_file,
  workspace = quickfix.list_workspace,
  hotspots = quickfix.list_hotspots,
  changes = quickfix.list_changes,
  refactor = refactor,
  clean = at_cursor('cleanUp'),
  grade = at_cursor('showGrade'),
  similar = at_cursor('showSimilar'),
  rule = explain_rule,
  ['llm-review'] = at_cursor('llmReview', true),
  ['llm-refactor'] = at_cursor('llmRefactor', true),
  ['llm-clean'] = at_cursor('llmCleanUp'),
}

--- These need no running server.
local others = {
  cancel = function()
    return progress.cancel() or server.notify('Nothing is running.')
  end,
  restart = server.restart,
  log = function()
    vim.cmd.split(vim.fn.fnameescape(vim.lsp.log.get_filename()))
  end,
}

---@param typed string
---@return string[]
function M.complete(typed)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, vim.list_extend(vim.tbl_keys(subcommands), vim.tbl_keys(others)))
  table.sort(names)
  return names
end

---@param options vim.api.keyset.create_user_command.command_args
function M.run(options)
  local name = options.fargs[1] or (options.bang and 'workspace' or 'functions')
  if others[name] then
    return others[name]()
  elseif not subcommands[name] then
    local known = table.concat(M.complete(''), ', ')
    return server.notify(('There is no command %q. There are: %s.'):format(name, known), vim.log.levels.WARN)
  end
  -- On an entry of the quickfix window, the command is for that entry's code.
  local is_about_code = not vim.list_contains({ 'functions', 'workspace', 'hotspots', 'changes', 'rule' }, name)
  if vim.bo.buftype == 'quickfix' and is_about_code then
    vim.cmd.normal({ vim.keycode('<CR>'), bang = true })
  end
  local client = server.client_of(0)
  if not client and name ~= 'functions' and not is_about_code then
    client = vim.lsp.get_clients({ name = server.NAME })[1]
  end
  if not client then
    return server.notify('The server is not attached to this buffer. See :checkhealth refactorscore.', vim.log.levels.WARN)
  end
  subcommands[name](client, options)
end

return M
