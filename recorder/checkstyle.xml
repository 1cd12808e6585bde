<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
    <property name="fileExtensions" value="java"/>
    <module name="FileLength"><property name="max" value="400"/></module>
    <module name="FileTabCharacter"/>
    <module name="LineLength"><property name="max" value="120"/></module>
    <module name="NewlineAtEndOfFile"/>
    <module name="RegexpSingleline">
        <property name="format" value="\s+$"/>
        <property name="message" value="Trailing blanks."/>
    </module>
    <module name="TreeWalker">
        <module name="AvoidStarImport"/>
        <module name="RedundantImport"/>
        <module name="UnusedImports"/>

        <module name="ConstantName"/>
        <module name="LocalVariableName"/>
        <module name="MemberName"/>
        <module name="MethodName"/>
        <module name="ParameterName"/>
        <module name="TypeName"/>

        <module name="Indentation"/>
        <module name="LeftCurly"/>
        <module name="ModifierOrder"/>
        <module name="NeedBraces"/>
        <module name="OneStatementPerLine"/>
        <module name="RightCurly"/>
        <module name="WhitespaceAround"/>

        <module name="EmptyCatchBlock"/>
        <module name="EqualsHashCode"/>
        <module name="FallThrough"/>
        <module name="MethodLength"><property name="max" value="60"/></module>
        <module name="MissingSwitchDefault"/>
        <module name="SimplifyBooleanExpression"/>
        <module name="StringLiteralEquality"/>
    </module>
</module>
