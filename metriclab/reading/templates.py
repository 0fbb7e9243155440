"""Small example files in the project's own format, to be filled with one's own rows."""

import io
import zipfile

_RELATIONAL = {
    "entities.csv": """\
id,name,age,office,label
1,Ada,34,Leeds,sales
2,Ben,41,Leeds,sales
3,Cleo,29,York,sales
4,Dev,38,Leeds,sales
5,Eva,45,York,sales
6,Finn,27,York,research
7,Gus,31,York,research
8,Hana,52,Leeds,research
9,Ivo,26,York,research
10,Jo,33,York,research
11,Kit,36,Leeds,
""",
    "relations.csv": """\
source,target,relation,weight
1,2,works_with,3
2,4,works_with,1
3,5,works_with,2
5,6,works_with,1
6,7,works_with,4
8,9,works_with,1
9,10,works_with,2
11,1,works_with,2
""",
    "memberships.csv": """\
id,group,relation
1,launch,same_project
3,launch,same_project
4,launch,same_project
11,launch,same_project
7,prototype,same_project
8,prototype,same_project
10,prototype,same_project
""",
}

TASKS_CSV = b"""\
task,length,weight,label
north,4.1,120,ripe
north,4.4,131,ripe
north,4.2,127,ripe
north,3.2,85,unripe
north,3.0,90,unripe
north,3.4,88,unripe
south,4.9,150,ripe
south,5.2,161,ripe
south,5.0,148,ripe
south,3.9,104,unripe
south,3.7,99,unripe
south,4.0,110,unripe
south,4.8,145,
"""


def relational_zip() -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in _RELATIONAL.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return content.getvalue()
