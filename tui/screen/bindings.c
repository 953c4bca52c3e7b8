#include "screen/bindings.h"

#include "views/views.h"
#include "widgets/input.h"

static const struct binding bindings[] = {
    {REQUEST_OPEN, {PRESS_ENTER}, "enter", "open", "open the selected row"},
    {REQUEST_FILTER, {'/'}, "/", "filter", "show only the rows that hold every word typed"},
    {REQUEST_FIX, {'f'}, "f", "fix", "show the workload's patch and its new score"},
    {REQUEST_EXPORT, {'x'}, "x", "export", "write the workload's fix to a file"},
    {REQUEST_SWITCH_RISKS, {'r'}, "r", "risks", "show or hide the risks, what is left, and the commands"},
    {REQUEST_SWITCH_FORM, {'d'}, "d", "diff", "switch between the patch and a diff"},
    {REQUEST_SWITCH_CLASS, {'a'}, "a", "how far", "fix up to test-first, aggressive or safe"},
    {REQUEST_THREATS, {'t'}, "t", "threats", "show the workload's threats and signals in full"},
    {REQUEST_YAML, {'y'}, "y", "yaml", "show the object, or a finding's first evidence, as YAML"},
    {REQUEST_BACK, {PRESS_ESCAPE}, "esc", "back", "cancel a refresh, else clear the filter, else go back"},
    {REQUEST_COMMAND, {':'}, ":", "go to", "go to one of the views below"},
    {REQUEST_COVERAGE, {'!'}, "!", NULL, "show what could not be read: coverage, problems and notes"},
    {REQUEST_DOWN, {'j', PRESS_DOWN}, "j down", NULL, "move down"},
    {REQUEST_UP, {'k', PRESS_UP}, "k up", NULL, "move up"},
    {REQUEST_PAGE_DOWN, {CONTROL('f'), PRESS_PAGE_DOWN}, "ctrl-f pgdn", NULL, "a page down"},
    {REQUEST_PAGE_UP, {CONTROL('b'), PRESS_PAGE_UP}, "ctrl-b pgup", NULL, "a page up"},
    {REQUEST_TOP, {'g', PRESS_HOME}, "g home", NULL, "to the top"},
    {REQUEST_BOTTOM, {'G', PRESS_END}, "G end", NULL, "to the bottom"},
    {REQUEST_REFRESH, {CONTROL('r')}, "ctrl-r", NULL, "read the source again"},
    {REQUEST_HELP, {'?'}, "?", "help", "this help"},
    {REQUEST_LEAVE, {'q'}, "q", NULL, "go back, or quit from the first view"},
    {REQUEST_QUIT, {CONTROL('c')}, "ctrl-c", NULL, "quit"},
};

static const struct destination destinations[] = {
    {{"workloads", "wl"}, &workloads_view, "the agent workloads, worst first"},
    {{"ns", "namespaces", "namespace"}, &namespaces_view, "every namespace, with its worst grade"},
    {{"pods", "po", "pod"}, &pods_view, "every pod, with its owner and runtime"},
    {{"policies", "netpol", "np"}, &policies_view, "the network policies"},
    {{"checks"}, &checks_view, "the checklist, and how the workloads fare on each check"},
    {{"coverage", "problems", "notes"}, &coverage_view, "what was read, and what was not"},
    {{"help"}, &help_view, "this help"},
    {{"q", "quit", "q!"}, NULL, "quit"},
};

const struct binding *binding_at(size_t index)
{
    return index < SA_COUNT(bindings) ? &bindings[index] : NULL;
}

const struct destination *destination_at(size_t index)
{
    return index < SA_COUNT(destinations) ? &destinations[index] : NULL;
}

const struct binding *binding_find(int key, unsigned requests)
{
    for (size_t i = 0; i < SA_COUNT(bindings); i++)
        for (size_t k = 0; k < MOST_KEYS && bindings[i].keys[k]; k++)
            if (bindings[i].keys[k] == key && requests & REQUEST_BIT(bindings[i].request))
                return &bindings[i];
    return NULL;
}

const char *binding_keys(enum request request)
{
    for (size_t i = 0; i < SA_COUNT(bindings); i++)
        if (bindings[i].request == request)
            return bindings[i].key_names;
    return "";
}

const struct destination *destination_find(const char *name)
{
    for (size_t i = 0; i < SA_COUNT(destinations); i++)
        if (sa_text_among(name, destinations[i].names))
            return &destinations[i];
    return NULL;
}
