-- What a user does in Neovim. test_neovim.py runs one scenario in each process.
local chosen, patience_seconds = ...
local scenarios = {}

local GRADE = 'Grade [A-F] %(%d+%)'
local NUMBER_ROW = 4
local messages = {}

vim.notify = function(message)
  table.insert(messages, message)
end

local function wait_for(what, condition)
  assert(vim.wait(patience_seconds * 1000, condition, 50), 'never saw ' .. what)
end

local function wait_for_message(pattern)
  wait_for(pattern, function()
    return table.concat(messages, '\n'):find(pattern) ~= nil
  end)
end

local function wait_for_findings(count)
  wait_for(count .. ' findings', function()
    return #vim.diagnostic.get(0) == count
  end)
end

local function wait_for_label(pattern)
  wait_for(pattern .. ' in the statusline', function()
    local line = vim.api.nvim_eval_statusline("%{v:lua.require'refactorscore'.statusline()}", {})
    return line.str:find('^' .. pattern .. '$') ~= nil
  end)
end

local function assert_has(text, pattern)
  assert(text:find(pattern), ('%q is not in %q'):format(pattern, text))
end

local function text_of(bufnr)
  return table.concat(vim.api.nvim_buf_get_lines(bufnr, 0, -1, false), '\n')
end

local function open_on_finding()
  vim.cmd.edit('stale.c')
  wait_for_findings(1)
  vim.fn.search('86400')
end

local function lens_titles()
  local found = vim.fn.has('nvim-0.12') == 1 and vim.lsp.codelens.get({ bufnr = 0 }) or vim.lsp.codelens.get(0)
  return vim.tbl_map(function(each)
    return (each.lens or each).command.title
  end, found)
end

local function quickfix_titled(pattern)
  wait_for(pattern, function()
    return vim.fn.getqflist({ title = true }).title:find(pattern) ~= nil
  end)
  return vim.fn.getqflist()
end

local function preview_with(pattern)
  wait_for(pattern .. ' in the preview', function()
    return vim.bo.filetype == 'refactorscore' and text_of(0):find(pattern) ~= nil
  end)
  return text_of(0)
end

local function highlights(bufnr)
  local marks = vim.api.nvim_get_namespaces()['refactorscore.preview']
  return vim.api.nvim_buf_get_extmarks(bufnr, marks, 0, -1, {})
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mx', false)
end

local function will_type(name)
  vim.ui.input = function(_, answer)
    answer(name)
  end
end

local function open_on_worst_function()
  vim.cmd.edit('Orders.java')
  wait_for_label(GRADE)
  vim.fn.search('return total')
  return vim.api.nvim_get_current_buf()
end

local function health()
  vim.cmd('checkhealth refactorscore')
  wait_for('the health report', function()
    return text_of(0):find('The server') ~= nil
  end)
  return text_of(0)
end

function scenarios.finding_after_non_ascii_text_has_a_hover_and_an_edit_clears_it()
  open_on_finding()
  local found = vim.diagnostic.get(0)[1]
  assert(found.code == 'magic-number', found.code)
  local underlined = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
  assert(underlined[1] == '86400', underlined[1])

  vim.cmd.normal('K')
  wait_for('the hover', function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  assert_has(text_of(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)), GRADE .. '.*is_stale')

  vim.cmd.normal('cw0')
  wait_for_findings(0)
end

function scenarios.fix_is_previewed_refuses_a_bad_name_and_applies_a_typed_one()
  open_on_finding()
  local source = vim.api.nvim_get_current_buf()
  vim.ui.select = function(actions, _, choose)
    choose(actions[1])
  end
  vim.cmd.normal('gra')
  preview_with('\n%-[^\n]*86400')
  assert(highlights(source)[1][3] == vim.diagnostic.get(source)[1].col)

  will_type('not a name')
  press('<CR>')
  wait_for_message('^refactorscore: ')
  assert_has(text_of(source), '> 86400')

  will_type('SECONDS_PER_DAY')
  press('<CR>')
  wait_for('the preview close', function()
    return vim.api.nvim_get_current_buf() == source
  end)
  wait_for_findings(0)
  assert_has(text_of(0), 'puts%("🚀漢é"%) < 0 || age > SECONDS_PER_DAY;')
end

function scenarios.previews_change_nothing_and_a_clean_up_is_renamed_applied_and_undone_at_once()
  local source = open_on_worst_function()
  local before, view = text_of(0), vim.fn.winsaveview()
  vim.cmd('RefactorScore refactor')
  local first = preview_with('invoice: [C-F] %(%d+%) → ')
  press('<Tab>')
  assert(preview_with('invoice: ') ~= first and #highlights(source) > 0)
  press('q')
  assert(text_of(0) == before and #highlights(source) == 0 and vim.fn.line('.') == view.lnum)

  vim.cmd('RefactorScore clean')
  local steps = vim.split(preview_with('invoice: [C-F] %(%d+%) → '), '\n')
  preview_with('\n%- +⋯ %d+ lines, highlighted')
  local extraction = vim.fn.match(steps, [[^  \d\+\. Extract]])
  press(('<Tab>'):rep(extraction))
  will_type('myOwnStep')
  press('<CR>')
  preview_with('\n%+[^\n]*myOwnStep%(')
  press(('<S-Tab>'):rep(extraction) .. '<CR>')
  wait_for('the clean-up', function()
    return text_of(source):find('myOwnStep%(') ~= nil
  end)
  vim.cmd.undo()
  assert(text_of(0) == before)
end

function scenarios.an_edit_of_a_hidden_header_is_announced()
  vim.fn.writefile({ 'int twice(int n);' }, 'twice.h')
  vim.fn.writefile({ '#include "twice.h"', 'int twice(int n) { return n + n; }', 'int main(void) { return twice(0); }' }, 'twice.c')
  vim.cmd.edit('twice.c')
  wait_for_label(GRADE)
  vim.fn.search('twice(')
  wait_for('the index', function()
    vim.cmd('RefactorScore refactor')
    return vim.wait(2000, function()
      return vim.bo.filetype == 'refactorscore'
    end)
  end)
  preview_with('── twice%.h')
  will_type('doubled')
  press('<CR>')
  wait_for_message('Changed twice%.[ch], twice%.[ch]%. :wall')
  assert_has(text_of(vim.fn.bufnr('twice.h')), 'doubled')
end

function scenarios.findings_stay_during_a_pause_in_typing_and_the_server_returns_after_a_crash()
  open_on_finding()
  vim.api.nvim_buf_set_lines(0, NUMBER_ROW - 1, NUMBER_ROW - 1, false, { '    int x = (age->' })
  wait_for('the finding be held', function()
    local found = vim.diagnostic.get(0)[1]
    return found and found.lnum == NUMBER_ROW and found.user_data.lsp.data ~= nil
  end)
  vim.wait(1500)
  assert(#vim.diagnostic.get(0) == 1)

  local crashed = vim.lsp.get_clients({ name = 'refactorscore' })[1]
  for _, child in ipairs(vim.api.nvim_get_proc_children(vim.fn.getpid())) do
    vim.uv.kill(child, 'sigkill')
  end
  wait_for('a new server', function()
    local client = vim.lsp.get_clients({ name = 'refactorscore', bufnr = 0 })[1]
    return client and client.id ~= crashed.id
  end)
  vim.api.nvim_buf_set_lines(0, NUMBER_ROW - 1, NUMBER_ROW, false, {})
  wait_for_findings(1)
end

function scenarios.hotspots_and_the_uncommitted_change_are_listed_and_follow_a_save()
  local source = open_on_worst_function()
  vim.cmd('RefactorScore hotspots')
  assert_has(quickfix_titled('^Hotspots')[1].text, GRADE)
  vim.cmd('RefactorScore refactor')
  preview_with(' → ')
  press('q')

  local function add_branches(count)
    vim.cmd('cclose | buffer ' .. source)
    local row = vim.fn.search('return total')
    vim.fn.append(row - 1, vim.fn['repeat']({ 'if (express) { if (total > 1) { total--; } }' }, count))
  end
  add_branches(9)
  vim.cmd('write | RefactorScore changes')
  local worse = quickfix_titled('worse')[1].text
  assert_has(worse, '→.*invoice')
  add_branches(9)
  vim.cmd('copen | wincmd p | write')
  wait_for('the list follow', function()
    return vim.fn.getqflist()[1].text ~= worse
  end)
end

function scenarios.a_finding_goes_when_its_buffer_is_edited_from_another_window()
  open_on_finding()
  local bufnr = vim.api.nvim_get_current_buf()
  vim.cmd.new()
  vim.api.nvim_buf_set_lines(bufnr, 0, -1, false, { 'int main(void) { return 0; }' })
  wait_for('the finding go', function()
    return #vim.diagnostic.get(bufnr) == 0
  end)
end

function scenarios.beside_clangd_both_report_and_both_offer_their_actions()
  vim.lsp.config('clangd', { cmd = { vim.env.CLANGD, '--background-index=false' }, filetypes = { 'c' } })
  vim.lsp.enable('clangd')
  vim.cmd.edit('stale.c')
  vim.api.nvim_buf_set_lines(0, -1, -1, false, { 'int broken(void) { return missing; }' })
  wait_for_findings(2)
  vim.fn.search('86400')
  local ours = vim.diagnostic.get(0, { lnum = NUMBER_ROW - 1 })[1]
  assert(ours.code == 'magic-number' and ours.col + 1 == vim.fn.col('.'), vim.inspect(ours))

  vim.fn.search('is_stale')
  vim.cmd.normal('K')
  wait_for('the hover', function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local hover = text_of(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
  assert_has(hover, GRADE)
  assert_has(hover, 'int is_stale%(long age%)')

  vim.fn.search('86400')
  vim.ui.select = function(actions, _, choose)
    choose(vim.iter(actions):find(function(each)
      return each.action.title:find('^Extract 86400')
    end))
  end
  vim.cmd.normal('gra')
  preview_with('\n%-[^\n]*86400')
  will_type('DAY')
  press('<CR>')
  wait_for('the fix', function()
    return vim.bo.filetype == 'c' and text_of(0):find('age > DAY;') ~= nil
  end)
  wait_for_findings(1)
end

function scenarios.lens_statusline_and_quickfix_show_grades_and_follow_edits()
  vim.cmd.edit('inventory.c')
  local bufnr = vim.api.nvim_get_current_buf()
  wait_for_label(GRADE)
  wait_for('a lens', function()
    return #lens_titles() > 0
  end)
  assert_has(lens_titles()[1], GRADE)

  vim.cmd('RefactorScore')
  assert(#quickfix_titled('^inventory.c: ' .. GRADE) == 3)
  vim.cmd.cfirst()
  assert(vim.fn.expand('<cword>') == 'import_stock', vim.fn.getline('.'))

  vim.api.nvim_buf_set_lines(bufnr, 0, -1, false, { 'int main(void) { return 0; }' })
  wait_for_label('Grade A %(%d+%)')
  wait_for('the lens go', function()
    return #lens_titles() == 0
  end)

  vim.cmd('RefactorScore!')
  local names = vim.tbl_map(function(item)
    return vim.fs.basename(vim.fn.bufname(item.bufnr))
  end, quickfix_titled('^Workspace: ' .. GRADE .. ', 4 files'))
  assert(vim.list_contains(names, 'Orders.java') and vim.list_contains(names, 'report.cpp'), vim.inspect(names))

  vim.cmd('RefactorScore | wincmd p')
  wait_for_message('not attached')
end

function scenarios.editor_settings_and_saved_project_settings_apply()
  local attached = false
  vim.lsp.config('*', {
    on_attach = function()
      attached = true
    end,
  })
  vim.lsp.config('refactorscore', { settings = { refactorscore = { severity = 'warning' } } })
  open_on_finding()
  local source = vim.api.nvim_get_current_buf()
  assert(attached, "the user's own on_attach did not run")
  wait_for('a warning', function()
    return #vim.diagnostic.get(source, { severity = vim.diagnostic.severity.WARN }) == 1
  end)

  vim.cmd.split('refactorscore.toml')
  vim.api.nvim_buf_set_lines(0, 0, -1, false, { '[rules]', 'magic-number = false' })
  vim.cmd('write | close')
  wait_for_findings(0)
end

function scenarios.llm_plan_is_shown_and_then_applied()
  vim.lsp.config('refactorscore', { settings = { refactorscore = { llm = { url = vim.env.SCRIPTED_LLM } } } })
  open_on_finding()
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == 'Refactor with the LLM'
    end,
  })
  preview_with('\n%+[^\n]*seconds > 86400')
  press('<CR>')
  wait_for('the new name', function()
    return vim.bo.filetype == 'c' and text_of(0):find('seconds > 86400') ~= nil
  end)
end

function scenarios.other_suffixes_of_cpp_are_analysed()
  for _, suffix in ipairs({ 'cu', 'cuh', 'ino', 'tcc', 'ipp', 'inl' }) do
    vim.fn.writefile(vim.fn.readfile('stale.c'), 'other.' .. suffix)
    vim.cmd.edit('other.' .. suffix)
    assert(vim.list_contains(vim.lsp.config.refactorscore.filetypes, vim.bo.filetype), suffix)
    wait_for_findings(1)
  end
end

function scenarios.health_and_help()
  local report = health()
  assert_has(report, 'model: ')
  assert(not report:find('ERROR') and not report:find('WARNING'), report)

  vim.lsp.config('refactorscore', { cmd = { 'no-such-program', 'serve' } })
  assert_has(health(), 'ERROR The program `no%-such%-program` was not found')

  vim.cmd.help(':RefactorScore')
  assert(vim.fn.expand('%:t') == 'refactorscore.txt')
end

local passed, failure = xpcall(scenarios[chosen], debug.traceback)
if passed and vim.v.errmsg == '' then
  vim.cmd('qall!')
end
local left = vim.tbl_map(function(each)
  return each.message
end, vim.diagnostic.get(0))
io.stderr:write(failure or vim.v.errmsg, '\n', vim.inspect({ messages, left }), '\n', text_of(0), '\n')
