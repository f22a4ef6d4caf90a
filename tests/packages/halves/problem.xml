<?xml version="1.0" encoding="utf-8"?>
<!-- A Polygon package with subtasks, a checker and tests that must be generated. -->
<problem short-name="halves">
    <names><name language="english" value="Halves"/></names>
    <judging input-file="" output-file="">
        <testset name="tests">
            <time-limit>2000</time-limit>
            <memory-limit>268435456</memory-limit>
            <test-count>3</test-count>
            <input-path-pattern>tests/%02d</input-path-pattern>
            <answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests>
                <test method="manual" sample="true" group="0" points="0"/>
                <test method="generated" cmd="gen 8" group="1" points="30"/>
                <test method="generated" cmd="gen 61" group="2" points="70"/>
            </tests>
            <groups>
                <group name="0" points-policy="complete-group"/>
                <group name="1" points-policy="complete-group"/>
                <group name="2" points-policy="complete-group">
                    <dependencies><dependency group="1"/></dependencies>
                </group>
            </groups>
        </testset>
    </judging>
    <files>
        <resources><file path="files/protocol.h"/></resources>
        <executables><executable><source path="files/gen.c"/></executable></executables>
    </files>
    <assets>
        <checker><source path="files/check.c"/></checker>
        <validators><validator><source path="files/validate.c"/></validator></validators>
        <solutions>
            <solution tag="main"><source path="solutions/middle.cpp"/></solution>
            <solution tag="accepted"><source path="solutions/one.cpp"/></solution>
            <solution tag="wrong-answer"><source path="solutions/even.cpp"/></solution>
        </solutions>
    </assets>
</problem>
