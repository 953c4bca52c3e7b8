#include "cel_forms.h"

enum {
    DEEPEST = 12
};

/* Forms are divided by semicolons, and the first has no hole. A hole is @ and the letter of a type. */
static const char *const forms[] = {
    ['x'] =
        "u;@b;@i;@d;@s;@l;@o;@q;null;object;m;m.u;m.other;{@s: @x, ?@s: @o};@l[@i];@x[@s];(@b ? @x : @x);@o.value();"
        "@o.orValue(@x);@l.min();@l.max();@l.sum();dyn(@x)",
    ['b'] = "true;false;u;!@b;(@b && @b);(@b || @b);(@x == @x);(@x != @x);(@x < @x);(@i >= @d);(@x in @l);(@s in "
            "@x);has(m.u);"
            "@l.all(v, v != @x);@l.exists(k, v, k == @i || v);@x.exists_one(v, v == "
            "@x);@l.isSorted();@o.hasValue();bool(@s);"
            "sets.contains(@l, @l);sets.intersects(@l, @l);sets.equivalent(@l, @l);isQuantity(@s);@q.isLessThan(@q);"
            "@q.isInteger();@s.contains(@s);@s.startsWith(@s);@s.endsWith(@s);@s.matches(@s)",
    ['i'] =
        "0;1;2;(-1);1000;9223372036854775807;(-9223372036854775808);u;(-@i);(@i + @i);(@i - @i);(@i * @i);(@i / @i);"
        "(@i % @i);int(@d);int(@s);size(@x);@l.indexOf(@x);@l.lastIndexOf(@x);@s.indexOf(@s);@s.indexOf(@s, @i);"
        "@s.lastIndexOf(@s);@s.lastIndexOf(@s, @i);@q.compareTo(@q);sign(@q);@q.asInteger();[@i, @i].sum()",
    ['d'] = "0.0;0.5;1e308;9223372036854775808.0;u;(-@d);(@d + @d);(@d - @d);(@d * @d);(@d / @d);double(@i);double(@s);"
            "@q.asApproximateFloat();[@d, @d].sum()",
    ['s'] =
        "'a';'';'u';'é';' A,b ';'1';'-';'.';'e';'m';'Ti';'*';'|';'true';u;(@s + @s);string(@i);string(@b);@l.join();"
        "@l.join(@s);@s.replace(@s, @s);@s.replace(@s, @s, @i);@s.lowerAscii();@s.upperAscii();@s.trim();@s.charAt(@i);"
        "@s.substring(@i);@s.substring(@i, @i);@s.find(@s)",
    ['l'] = "[];u;[@x];[@x, @x];[@i, @i, @i];[@s, @s];[?@o, @l];object.spec.containers;(@l + "
            "@l);@l.flatten();@l.distinct();"
            "@x.filter(v, v != @x);@l.map(v, v + v);@x.map(v, @b, [v, @x]);@x.transformList(k, v, [k, v]);@s.split(@s);"
            "@s.split(@s, @i);@s.findAll(@s);@s.findAll(@s, @i)",
    ['o'] = "optional.none();u;optional.of(@x);m.?u;@x.?spec;@x[?@s];@l[?@i];@o.or(@o);@o.optMap(v, "
            "[v]);@o.optFlatMap(v, @o)",
    ['q'] =
        "quantity('1');quantity('1500m');quantity('7Ti');u;quantity(@s);@q.add(@q);@q.add(@i);@q.sub(@q);@q.sub(@i)",
};

static const char *choose_form(const char *all, size_t choice)
{
    size_t count = 1;
    for (const char *at = all; *at; at++)
        count += *at == ';';
    for (choice %= count; choice; all++)
        choice -= *all == ';';
    return all;
}

static void compose(char type, const char **choices, size_t depth, struct sa_buffer *out)
{
    size_t choice = **choices && depth < DEEPEST ? (unsigned char)*(*choices)++ : 0;
    for (const char *at = choose_form(forms[(size_t)type], choice); *at && *at != ';'; at++) {
        if (*at == '@')
            compose(*++at, choices, depth + 1, out);
        else
            sa_buffer_add_bytes(out, at, 1);
    }
}

const char *cel_forms_compose(const char *choices, struct arena *arena)
{
    struct sa_buffer text = {0};
    compose('x', &choices, 0, &text);
    return arena_take(arena, &text);
}
