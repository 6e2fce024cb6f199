-- Drives Neovim as a user would, after the set-up of docs/editors.md. Run by scripts/test-integrations.

local function wait_for(what, holds)
  assert(vim.wait(60000, holds, 20), "timed out waiting for " .. what)
end

local function hover_text()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= "" then
      return table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), "\n")
    end
  end
  return ""
end

local function test()
  vim.cmd.edit("main.tf")
  vim.cmd("silent make!")
  local entries = vim.fn.getqflist()
  assert(#entries == 1 and entries[1].lnum == 6 and entries[1].type == "e", vim.inspect(entries))

  wait_for("a diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
  assert(vim.diagnostic.get(0)[1].code == "for-each-type")

  vim.api.nvim_win_set_cursor(0, { 6, 18 })
  vim.lsp.buf.hover()
  wait_for("the hover", function() return hover_text():find("list(string)", 1, true) ~= nil end)

  vim.lsp.buf.code_action({ apply = true, filter = function(it) return it.title:find("toset") ~= nil end })
  wait_for("the diagnostic to clear", function() return #vim.diagnostic.get(0) == 0 end)
  assert(vim.fn.getline(6) == "  for_each = toset(var.names)", vim.fn.getline(6))
end

local has_passed, failure = pcall(test)
if not has_passed then
  io.stderr:write(tostring(failure), "\n")
  vim.cmd("cquit")
end
vim.cmd("qall!")
