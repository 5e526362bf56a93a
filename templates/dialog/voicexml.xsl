<?xml version="1.0" encoding="UTF-8"?>
<!-- A move as a VoiceXML 2.1 document. It posts the same names as the HTML forms do. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="http://www.w3.org/2001/vxml"
                xmlns:xs="http://www.w3.org/2001/XMLSchema" exclude-result-prefixes="xs">
  <xsl:import href="common.xsl"/>
  <xsl:output method="xml" encoding="UTF-8" indent="yes"/>
  <xsl:param name="address" select="'/dialog/voice'"/>
  <!-- VoiceXML has no grammar for free text, so each platform names its own. -->
  <xsl:param name="dictation" select="'builtin:speech/transcribe'"/>

  <xsl:variable name="current" select="local-name(($move/*[not(@status = 'done')]/xml/*)[last()])"/>
  <xsl:variable name="changeable" select="$forms[@name = $current]//xs:element"/>
  <!-- Ids go into ECMAScript, so only these characters of one are kept. -->
  <xsl:variable name="plain" select="'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-'"/>

  <xsl:template match="/">
    <xsl:variable name="id" select="$move/@conversation"/>
    <vxml version="2.1" xml:lang="en-US">
      <var name="conversation" expr="'{translate($id, translate($id, $plain, ''), '')}'"/>
      <var name="previous" expr="'{translate($request/@id, translate($request/@id, $plain, ''), '')}'"/>
      <var name="form" expr="'{$current}'"/>
      <var name="act" expr="'answer'"/>
      <xsl:if test="not($closed)"><xsl:call-template name="links"/></xsl:if>
      <form id="main">
        <block>
          <xsl:for-each select="$move/*[count(. | $request) > 1 or not($request)]"><xsl:call-template name="say"/></xsl:for-each>
          <xsl:if test="$closed"><exit/></xsl:if>
        </block>
        <xsl:choose>
          <xsl:when test="$closed"/>
          <xsl:when test="$wanted"><xsl:call-template name="ask"><xsl:with-param name="fields" select="$wanted"/></xsl:call-template></xsl:when>
          <xsl:when test="$request/@type = 'confirmation'">
            <field name="agreed" type="boolean">
              <xsl:for-each select="$request"><xsl:call-template name="say"/></xsl:for-each>
              <filled>
                <assign name="act" expr="agreed ? 'confirmed' : 'rejected'"/>
                <submit next="{$address}" method="post" namelist="conversation previous form act"/>
              </filled>
            </field>
          </xsl:when>
          <xsl:otherwise>
            <field name="chosen">
              <xsl:for-each select="$request"><xsl:call-template name="say"/></xsl:for-each>
              <prompt>You can say <enumerate/><xsl:if test="$changeable">, or change and the name of a field</xsl:if>.</prompt>
              <xsl:for-each select="$forms">
                <option value="{@name}"><xsl:call-template name="words"><xsl:with-param name="name" select="@name"/></xsl:call-template></option>
              </xsl:for-each>
              <filled><throw event="dialog.open" messageexpr="chosen"/></filled>
            </field>
          </xsl:otherwise>
        </xsl:choose>
      </form>
      <xsl:for-each select="$changeable[not($closed)]">
        <form id="change-{@name}"><xsl:call-template name="ask"><xsl:with-param name="fields" select="."/></xsl:call-template></form>
      </xsl:for-each>
    </vxml>
  </xsl:template>

  <!-- What a caller can say at any time. -->
  <xsl:template name="links">
    <link event="dialog.command" message="why"><grammar version="1.0" root="why"><rule id="why">why</rule></grammar></link>
    <link event="dialog.command" message="help"><grammar version="1.0" root="help"><rule id="help">help</rule></grammar></link>
    <link event="dialog.command" message="cancel"><grammar version="1.0" root="cancel"><rule id="cancel">cancel</rule></grammar></link>
    <link event="dialog.command" message="exit"><grammar version="1.0" root="exit"><rule id="exit">exit</rule></grammar></link>
    <link event="dialog.command" message="operator"><grammar version="1.0" root="operator"><rule id="operator">operator</rule></grammar></link>
    <xsl:for-each select="$forms">
      <link event="dialog.open" message="{@name}"><xsl:call-template name="grammar"/></link>
    </xsl:for-each>
    <xsl:for-each select="$changeable">
      <link next="#change-{@name}"><xsl:call-template name="grammar"><xsl:with-param name="before" select="'change '"/></xsl:call-template></link>
    </xsl:for-each>
    <catch event="dialog.command">
      <assign name="act" expr="_message"/>
      <submit next="{$address}" method="post" namelist="conversation act"/>
    </catch>
    <catch event="dialog.open">
      <assign name="act" expr="'open'"/>
      <assign name="form" expr="_message"/>
      <submit next="{$address}" method="post" namelist="conversation form act"/>
    </catch>
  </xsl:template>

  <xsl:template name="grammar">
    <xsl:param name="before"/>
    <xsl:variable name="rule" select="concat('rule', string-length($before), '_', position())"/> <!-- unique in the page -->
    <grammar version="1.0" root="{$rule}">
      <rule id="{$rule}">
        <xsl:value-of select="$before"/>
        <xsl:call-template name="words"><xsl:with-param name="name" select="@name"/></xsl:call-template>
      </rule>
    </grammar>
  </xsl:template>

  <xsl:template name="say">
    <xsl:for-each select="xml/*[*] | action"><prompt><xsl:apply-templates select="." mode="sentence"/>.</prompt></xsl:for-each>
    <xsl:for-each select="description/summary"><prompt><xsl:value-of select="."/></prompt></xsl:for-each>
    <xsl:for-each select="description/rationale">
      <prompt><xsl:value-of select="normalize-space(translate(., '&#10;_│├└─', '; '))"/></prompt>
    </xsl:for-each>
  </xsl:template>

  <xsl:template name="ask">
    <xsl:param name="fields"/>
    <xsl:for-each select="$fields">
      <xsl:variable name="base" select=".//@base"/>
      <field>
        <xsl:attribute name="name"><xsl:call-template name="posted"/></xsl:attribute>
        <xsl:if test="$base != 'xs:string' and not(.//xs:enumeration)">
          <xsl:attribute name="type">
            <xsl:choose>
              <xsl:when test="$base = 'xs:boolean' or $base = 'xs:date'"><xsl:value-of select="substring-after($base, ':')"/></xsl:when>
              <xsl:otherwise>number</xsl:otherwise>
            </xsl:choose>
          </xsl:attribute>
        </xsl:if>
        <prompt><xsl:value-of select="xs:annotation"/></prompt>
        <xsl:if test="$base = 'xs:string' and not(.//xs:enumeration)"><grammar src="{$dictation}"/></xsl:if>
        <xsl:for-each select=".//xs:enumeration">
          <option value="{@value}"><xsl:call-template name="words"><xsl:with-param name="name" select="@value"/></xsl:call-template></option>
        </xsl:for-each>
      </field>
    </xsl:for-each>
    <filled>
      <submit next="{$address}" method="post">
        <xsl:attribute name="namelist">
          <xsl:text>conversation previous form act</xsl:text>
          <xsl:for-each select="$fields"><xsl:text> </xsl:text><xsl:call-template name="posted"/></xsl:for-each>
        </xsl:attribute>
      </submit>
    </filled>
  </xsl:template>
</xsl:stylesheet>
